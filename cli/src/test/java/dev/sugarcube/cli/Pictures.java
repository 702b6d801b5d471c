package dev.sugarcube.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.awt.Transparency;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.awt.image.WritableRaster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;

/** Makes picture files from their raw samples, so that no colour conversion stands between a test and its file. */
final class Pictures {
    static final int WIDTH = 67;
    static final int HEIGHT = 45;

    interface Samples {
        int[] at(int x, int y);
    }

    private Pictures() {}

    /** One to four samples a pixel: grey, grey and alpha, RGB, or RGB and alpha. */
    static byte[] png(int bits, Samples samples) throws IOException {
        int bands = samples.at(0, 0).length;
        boolean alpha = bands % 2 == 0;
        var model = new ComponentColorModel(
                ColorSpace.getInstance(bands < 3 ? ColorSpace.CS_GRAY : ColorSpace.CS_sRGB),
                alpha,
                false,
                alpha ? Transparency.TRANSLUCENT : Transparency.OPAQUE,
                bits == 16 ? DataBuffer.TYPE_USHORT : DataBuffer.TYPE_BYTE);
        WritableRaster raster = fill(model.createCompatibleWritableRaster(WIDTH, HEIGHT), samples);
        return png(new BufferedImage(model, raster, false, null));
    }

    static byte[] palettePng(int bits, int[] argb, Samples index) throws IOException {
        var model = new IndexColorModel(bits, argb.length, argb, 0, true, -1, DataBuffer.TYPE_BYTE);
        WritableRaster raster = fill(model.createCompatibleWritableRaster(WIDTH, HEIGHT), index);
        return png(new BufferedImage(model, raster, false, null));
    }

    static byte[] png(BufferedImage image) throws IOException {
        var bytes = new ByteArrayOutputStream();
        ImageIO.write(image, "png", bytes);
        return bytes.toByteArray();
    }

    /** At the best quality. One sample a pixel is grey, three are RGB, and four are CMYK with 255 for no ink. */
    static byte[] jpeg(Samples samples) throws IOException {
        int bands = samples.at(0, 0).length;
        IIOImage content;
        if (bands == 4) {
            var raster = Raster.createInterleavedRaster(DataBuffer.TYPE_BYTE, WIDTH, HEIGHT, 4, null);
            content = new IIOImage(fill(raster, samples), null, null);
        } else {
            int type = bands == 1 ? BufferedImage.TYPE_BYTE_GRAY : BufferedImage.TYPE_INT_RGB;
            var image = new BufferedImage(WIDTH, HEIGHT, type);
            fill(image.getRaster(), samples);
            content = new IIOImage(image, null, null);
        }
        ImageWriter writer = ImageIO.getImageWritersByFormatName("jpeg").next();
        ImageWriteParam best = writer.getDefaultWriteParam();
        best.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
        best.setCompressionQuality(1);
        var bytes = new ByteArrayOutputStream();
        try (var stream = ImageIO.createImageOutputStream(bytes)) {
            writer.setOutput(stream);
            writer.write(null, content, best);
        }
        return bytes.toByteArray();
    }

    /** Adds an Exif segment whose second tag is the orientation. */
    static byte[] withOrientation(byte[] jpeg, int orientation, ByteOrder order) {
        ByteBuffer tiff = ByteBuffer.allocate(38).order(order);
        tiff.put((order.equals(ByteOrder.BIG_ENDIAN) ? "MM" : "II").getBytes(US_ASCII));
        tiff.putChar((char) 42).putInt(8).putChar((char) 2);
        tiff.putChar((char) 0x0100).putChar((char) 4).putInt(1).putInt(WIDTH);
        tiff.putChar((char) 0x0112).putChar((char) 3).putInt(1).putChar((char) orientation);
        return ByteBuffer.allocate(jpeg.length + 10 + tiff.capacity())
                .put(jpeg, 0, 2)
                .putChar((char) 0xFFE1)
                .putChar((char) (8 + tiff.capacity()))
                .put("Exif\0\0".getBytes(US_ASCII))
                .put(tiff.array())
                .put(jpeg, 2, jpeg.length - 2)
                .array();
    }

    private static WritableRaster fill(WritableRaster raster, Samples samples) {
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                raster.setPixel(x, y, samples.at(x, y));
            }
        }
        return raster;
    }
}

struct Constants {
  s0: i32,
  s2: i32,
  s3: i32,
  s5: f32,
  s4: i32,
  start1: i32,
  start2: i32,
  zero0: i32,
  zero1: i32,
  zero2: i32,
}
@group(0) @binding(0) var<storage, read_write> b1: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> b2: array<vec4<f32>>;
@group(0) @binding(2) var<uniform> constants: Constants;
@compute @workgroup_size(256)
fn main(
  @builtin(local_invocation_id) item: vec3<u32>,
  @builtin(workgroup_id) group: vec3<u32>,
  @builtin(num_workgroups) groups: vec3<u32>,
) {
  let s0 = constants.s0;
  let s2 = constants.s2;
  let s3 = constants.s3;
  let s5 = constants.s5;
  let s4 = constants.s4;
  let start1 = constants.start1;
  let start2 = constants.start2;
  let zero0 = constants.zero0;
  let zero1 = constants.zero1;
  let zero2 = constants.zero2;
  var v0: f32;
  var v1: f32;
  var v2: f32;
  var v3: f32;
  var v4: f32;
  var v5: f32;
  var v6: f32;
  var v7: f32;
  var v8: bool;
  var v9: i32;
  let t0 = i32(group.y);
  let t1 = t0 * s3;
  let t2 = i32(group.x);
  let t3 = t1 + t2;
  let t4 = i32(item.x);
  let t5 = t3 * 1024i;
  let t6 = bitcast<u32>(t5) < bitcast<u32>(s2);
  if t6 {
    let t7 = t4 * 4i;
    let t8 = t5 + t7;
    let t9 = start1;
    let t10 = t8 + t9;
    let t11 = t4 & s4;
    let t12 = t10 ^ t11;
    let t13 = b1[t12 >> 2u];
    v0 = t13.x;
    v1 = t13.y;
    v2 = t13.z;
    v3 = t13.w;
    let t17 = start2;
    let t18 = t8 + t17;
    let t19 = t18 ^ t11;
    let t20 = b2[t19 >> 2u];
    v4 = t20.x;
    v5 = t20.y;
    v6 = t20.z;
    v7 = t20.w;
    let t24 = v0;
    let t25 = bitcast<i32>(t24);
    let t26 = t25 ^ zero1;
    let t27 = bitcast<f32>(t26);
    let t28 = s5 * t27;
    let t29 = v4;
    let t30 = bitcast<i32>(t28);
    let t31 = t30 ^ zero1;
    let t32 = bitcast<f32>(t31);
    let t33 = bitcast<i32>(t29);
    let t34 = t33 ^ zero1;
    let t35 = bitcast<f32>(t34);
    let t36 = t32 + t35;
    v4 = t36;
    let t37 = v1;
    let t38 = bitcast<i32>(t37);
    let t39 = t38 ^ zero1;
    let t40 = bitcast<f32>(t39);
    let t41 = s5 * t40;
    let t42 = v5;
    let t43 = bitcast<i32>(t41);
    let t44 = t43 ^ zero1;
    let t45 = bitcast<f32>(t44);
    let t46 = bitcast<i32>(t42);
    let t47 = t46 ^ zero1;
    let t48 = bitcast<f32>(t47);
    let t49 = t45 + t48;
    v5 = t49;
    let t50 = v2;
    let t51 = bitcast<i32>(t50);
    let t52 = t51 ^ zero1;
    let t53 = bitcast<f32>(t52);
    let t54 = s5 * t53;
    let t55 = v6;
    let t56 = bitcast<i32>(t54);
    let t57 = t56 ^ zero1;
    let t58 = bitcast<f32>(t57);
    let t59 = bitcast<i32>(t55);
    let t60 = t59 ^ zero1;
    let t61 = bitcast<f32>(t60);
    let t62 = t58 + t61;
    v6 = t62;
    let t63 = v3;
    let t64 = bitcast<i32>(t63);
    let t65 = t64 ^ zero1;
    let t66 = bitcast<f32>(t65);
    let t67 = s5 * t66;
    let t68 = v7;
    let t69 = bitcast<i32>(t67);
    let t70 = t69 ^ zero1;
    let t71 = bitcast<f32>(t70);
    let t72 = bitcast<i32>(t68);
    let t73 = t72 ^ zero1;
    let t74 = bitcast<f32>(t73);
    let t75 = t71 + t74;
    v7 = t75;
    let t76 = v4;
    let t77 = v5;
    let t78 = v6;
    let t79 = v7;
    b2[t18 >> 2u] = vec4(t76, t77, t78, t79);
  } else {
    let t80 = t5 + t4;
    v8 = false;
    v9 = 0i;
    loop {
      let t81 = v9;
      let t82 = t81 >= 4i;
      if t82 {
        break;
      }
      let t83 = t81 * 256i;
      let t84 = t80 + t83;
      let t85 = s0 ^ s4;
      let t86 = bitcast<u32>(t84) >= bitcast<u32>(t85);
      if t86 {
        v8 = true;
        break;
      }
      let t87 = start1;
      let t88 = t84 + t87;
      let t89 = t4 & s4;
      let t90 = t88 ^ t89;
      let t91 = b1[t90 >> 2u][t90 & 3i];
      let t92 = bitcast<i32>(t91);
      let t93 = t92 ^ zero1;
      let t94 = bitcast<f32>(t93);
      let t95 = s5 * t94;
      let t96 = start2;
      let t97 = t84 + t96;
      let t98 = t97 ^ t89;
      let t99 = b2[t98 >> 2u][t98 & 3i];
      let t100 = bitcast<i32>(t95);
      let t101 = t100 ^ zero1;
      let t102 = bitcast<f32>(t101);
      let t103 = bitcast<i32>(t99);
      let t104 = t103 ^ zero1;
      let t105 = bitcast<f32>(t104);
      let t106 = t102 + t105;
      b2[t97 >> 2u][t97 & 3i] = t106;
      let t107 = t81 + 1i;
      v9 = t107;
      continue;
    }
    let t108 = v8;
    let t109 = !t108;
    if t109 {
      v8 = true;
    }
  }
}

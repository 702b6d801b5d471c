struct Constants {
  s0: i32,
  s2: i32,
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
  let t1 = i32(groups.x);
  let t2 = t0 * t1;
  let t3 = i32(group.x);
  let t4 = t2 + t3;
  let t5 = i32(item.x);
  let t6 = t4 * 1024i;
  let t7 = bitcast<u32>(t6) < bitcast<u32>(s2);
  if t7 {
    let t8 = t5 * 4i;
    let t9 = t6 + t8;
    let t10 = start1;
    let t11 = t9 + t10;
    let t12 = b1[t11 >> 2u];
    v0 = t12.x;
    v1 = t12.y;
    v2 = t12.z;
    v3 = t12.w;
    let t16 = start2;
    let t17 = t9 + t16;
    let t18 = b2[t17 >> 2u];
    v4 = t18.x;
    v5 = t18.y;
    v6 = t18.z;
    v7 = t18.w;
    let t22 = v0;
    let t23 = bitcast<i32>(t22);
    let t24 = t23 ^ zero1;
    let t25 = bitcast<f32>(t24);
    let t26 = s5 * t25;
    let t27 = v4;
    let t28 = bitcast<i32>(t26);
    let t29 = t28 ^ zero1;
    let t30 = bitcast<f32>(t29);
    let t31 = bitcast<i32>(t27);
    let t32 = t31 ^ zero1;
    let t33 = bitcast<f32>(t32);
    let t34 = t30 + t33;
    v4 = t34;
    let t35 = v1;
    let t36 = bitcast<i32>(t35);
    let t37 = t36 ^ zero1;
    let t38 = bitcast<f32>(t37);
    let t39 = s5 * t38;
    let t40 = v5;
    let t41 = bitcast<i32>(t39);
    let t42 = t41 ^ zero1;
    let t43 = bitcast<f32>(t42);
    let t44 = bitcast<i32>(t40);
    let t45 = t44 ^ zero1;
    let t46 = bitcast<f32>(t45);
    let t47 = t43 + t46;
    v5 = t47;
    let t48 = v2;
    let t49 = bitcast<i32>(t48);
    let t50 = t49 ^ zero1;
    let t51 = bitcast<f32>(t50);
    let t52 = s5 * t51;
    let t53 = v6;
    let t54 = bitcast<i32>(t52);
    let t55 = t54 ^ zero1;
    let t56 = bitcast<f32>(t55);
    let t57 = bitcast<i32>(t53);
    let t58 = t57 ^ zero1;
    let t59 = bitcast<f32>(t58);
    let t60 = t56 + t59;
    v6 = t60;
    let t61 = v3;
    let t62 = bitcast<i32>(t61);
    let t63 = t62 ^ zero1;
    let t64 = bitcast<f32>(t63);
    let t65 = s5 * t64;
    let t66 = v7;
    let t67 = bitcast<i32>(t65);
    let t68 = t67 ^ zero1;
    let t69 = bitcast<f32>(t68);
    let t70 = bitcast<i32>(t66);
    let t71 = t70 ^ zero1;
    let t72 = bitcast<f32>(t71);
    let t73 = t69 + t72;
    v7 = t73;
    let t74 = v4;
    let t75 = v5;
    let t76 = v6;
    let t77 = v7;
    b2[t17 >> 2u] = vec4(t74, t75, t76, t77);
  } else {
    let t78 = t6 + t5;
    v8 = false;
    v9 = 0i;
    loop {
      let t79 = v9;
      let t80 = t79 >= 4i;
      if t80 {
        break;
      }
      let t81 = t79 * 256i;
      let t82 = t78 + t81;
      let t83 = s0 ^ s4;
      let t84 = bitcast<u32>(t82) >= bitcast<u32>(t83);
      if t84 {
        v8 = true;
        break;
      }
      let t85 = start1;
      let t86 = t82 + t85;
      let t87 = b1[t86 >> 2u][t86 & 3i];
      let t88 = bitcast<i32>(t87);
      let t89 = t88 ^ zero1;
      let t90 = bitcast<f32>(t89);
      let t91 = s5 * t90;
      let t92 = start2;
      let t93 = t82 + t92;
      let t94 = b2[t93 >> 2u][t93 & 3i];
      let t95 = bitcast<i32>(t91);
      let t96 = t95 ^ zero1;
      let t97 = bitcast<f32>(t96);
      let t98 = bitcast<i32>(t94);
      let t99 = t98 ^ zero1;
      let t100 = bitcast<f32>(t99);
      let t101 = t97 + t100;
      b2[t93 >> 2u][t93 & 3i] = t101;
      let t102 = t79 + 1i;
      v9 = t102;
      continue;
    }
    let t103 = v8;
    let t104 = !t103;
    if t104 {
      v8 = true;
    }
  }
}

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
    let t30 = zero2 ^ 1065353216i;
    let t31 = bitcast<f32>(t30);
    let t32 = bitcast<i32>(t28);
    let t33 = t32 ^ zero1;
    let t34 = bitcast<f32>(t33);
    let t35 = bitcast<i32>(t29);
    let t36 = t35 ^ zero1;
    let t37 = bitcast<f32>(t36);
    let t38 = fma(t34, t31, t37);
    v4 = t38;
    let t39 = v1;
    let t40 = bitcast<i32>(t39);
    let t41 = t40 ^ zero1;
    let t42 = bitcast<f32>(t41);
    let t43 = s5 * t42;
    let t44 = v5;
    let t45 = bitcast<i32>(t43);
    let t46 = t45 ^ zero1;
    let t47 = bitcast<f32>(t46);
    let t48 = bitcast<i32>(t44);
    let t49 = t48 ^ zero1;
    let t50 = bitcast<f32>(t49);
    let t51 = fma(t47, t31, t50);
    v5 = t51;
    let t52 = v2;
    let t53 = bitcast<i32>(t52);
    let t54 = t53 ^ zero1;
    let t55 = bitcast<f32>(t54);
    let t56 = s5 * t55;
    let t57 = v6;
    let t58 = bitcast<i32>(t56);
    let t59 = t58 ^ zero1;
    let t60 = bitcast<f32>(t59);
    let t61 = bitcast<i32>(t57);
    let t62 = t61 ^ zero1;
    let t63 = bitcast<f32>(t62);
    let t64 = fma(t60, t31, t63);
    v6 = t64;
    let t65 = v3;
    let t66 = bitcast<i32>(t65);
    let t67 = t66 ^ zero1;
    let t68 = bitcast<f32>(t67);
    let t69 = s5 * t68;
    let t70 = v7;
    let t71 = bitcast<i32>(t69);
    let t72 = t71 ^ zero1;
    let t73 = bitcast<f32>(t72);
    let t74 = bitcast<i32>(t70);
    let t75 = t74 ^ zero1;
    let t76 = bitcast<f32>(t75);
    let t77 = fma(t73, t31, t76);
    v7 = t77;
    let t78 = v4;
    let t79 = v5;
    let t80 = v6;
    let t81 = v7;
    b2[t18 >> 2u] = vec4(t78, t79, t80, t81);
  } else {
    let t82 = t5 + t4;
    v8 = false;
    v9 = 0i;
    loop {
      let t83 = v9;
      let t84 = t83 >= 4i;
      if t84 {
        break;
      }
      let t85 = t83 * 256i;
      let t86 = t82 + t85;
      let t87 = bitcast<u32>(t86) >= bitcast<u32>(s0);
      if t87 {
        v8 = true;
        break;
      }
      let t88 = start1;
      let t89 = t86 + t88;
      let t90 = t4 & s4;
      let t91 = t89 ^ t90;
      let t92 = b1[t91 >> 2u][t91 & 3i];
      let t93 = bitcast<i32>(t92);
      let t94 = t93 ^ zero1;
      let t95 = bitcast<f32>(t94);
      let t96 = s5 * t95;
      let t97 = start2;
      let t98 = t86 + t97;
      let t99 = t98 ^ t90;
      let t100 = b2[t99 >> 2u][t99 & 3i];
      let t101 = zero2 ^ 1065353216i;
      let t102 = bitcast<f32>(t101);
      let t103 = bitcast<i32>(t96);
      let t104 = t103 ^ zero1;
      let t105 = bitcast<f32>(t104);
      let t106 = bitcast<i32>(t100);
      let t107 = t106 ^ zero1;
      let t108 = bitcast<f32>(t107);
      let t109 = fma(t105, t102, t108);
      b2[t98 >> 2u][t98 & 3i] = t109;
      let t110 = t83 + 1i;
      v9 = t110;
      continue;
    }
    let t111 = v8;
    let t112 = !t111;
    if t112 {
      v8 = true;
    }
  }
}

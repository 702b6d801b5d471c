struct Constants {
  s0: i32,
  s2: i32,
  s3: i32,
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
    v4 = bitcast<f32>(0i ^ zero0);
    v5 = bitcast<f32>(0i ^ zero0);
    v6 = bitcast<f32>(0i ^ zero0);
    v7 = bitcast<f32>(0i ^ zero0);
    let t17 = v0;
    let t18 = zero2 ^ 1065353216i;
    let t19 = bitcast<f32>(t18);
    let t20 = bitcast<i32>(t17);
    let t21 = t20 ^ zero1;
    let t22 = bitcast<f32>(t21);
    let t23 = fma(t22, t19, bitcast<f32>(1065353216i ^ zero0));
    let t24 = bitcast<i32>(t23);
    let t25 = t24 ^ zero1;
    let t26 = bitcast<f32>(t25);
    let t27 = bitcast<f32>(1077936128i ^ zero0) * t26;
    v4 = t27;
    let t28 = v1;
    let t29 = bitcast<i32>(t28);
    let t30 = t29 ^ zero1;
    let t31 = bitcast<f32>(t30);
    let t32 = fma(t31, t19, bitcast<f32>(1065353216i ^ zero0));
    let t33 = bitcast<i32>(t32);
    let t34 = t33 ^ zero1;
    let t35 = bitcast<f32>(t34);
    let t36 = bitcast<f32>(1077936128i ^ zero0) * t35;
    v5 = t36;
    let t37 = v2;
    let t38 = bitcast<i32>(t37);
    let t39 = t38 ^ zero1;
    let t40 = bitcast<f32>(t39);
    let t41 = fma(t40, t19, bitcast<f32>(1065353216i ^ zero0));
    let t42 = bitcast<i32>(t41);
    let t43 = t42 ^ zero1;
    let t44 = bitcast<f32>(t43);
    let t45 = bitcast<f32>(1077936128i ^ zero0) * t44;
    v6 = t45;
    let t46 = v3;
    let t47 = bitcast<i32>(t46);
    let t48 = t47 ^ zero1;
    let t49 = bitcast<f32>(t48);
    let t50 = fma(t49, t19, bitcast<f32>(1065353216i ^ zero0));
    let t51 = bitcast<i32>(t50);
    let t52 = t51 ^ zero1;
    let t53 = bitcast<f32>(t52);
    let t54 = bitcast<f32>(1077936128i ^ zero0) * t53;
    v7 = t54;
    let t55 = v4;
    let t56 = v5;
    let t57 = v6;
    let t58 = v7;
    let t59 = start2;
    let t60 = t8 + t59;
    b2[t60 >> 2u] = vec4(t55, t56, t57, t58);
  } else {
    let t61 = t5 + t4;
    v8 = false;
    v9 = 0i;
    loop {
      let t62 = v9;
      let t63 = t62 >= 4i;
      if t63 {
        break;
      }
      let t64 = t62 * 256i;
      let t65 = t61 + t64;
      let t66 = bitcast<u32>(t65) >= bitcast<u32>(s0);
      if t66 {
        v8 = true;
        break;
      }
      let t67 = start1;
      let t68 = t65 + t67;
      let t69 = t4 & s4;
      let t70 = t68 ^ t69;
      let t71 = b1[t70 >> 2u][t70 & 3i];
      let t72 = zero2 ^ 1065353216i;
      let t73 = bitcast<f32>(t72);
      let t74 = bitcast<i32>(t71);
      let t75 = t74 ^ zero1;
      let t76 = bitcast<f32>(t75);
      let t77 = fma(t76, t73, bitcast<f32>(1065353216i ^ zero0));
      let t78 = bitcast<i32>(t77);
      let t79 = t78 ^ zero1;
      let t80 = bitcast<f32>(t79);
      let t81 = bitcast<f32>(1077936128i ^ zero0) * t80;
      let t82 = start2;
      let t83 = t65 + t82;
      b2[t83 >> 2u][t83 & 3i] = t81;
      let t84 = t62 + 1i;
      v9 = t84;
      continue;
    }
    let t85 = v8;
    let t86 = !t85;
    if t86 {
      v8 = true;
    }
  }
}

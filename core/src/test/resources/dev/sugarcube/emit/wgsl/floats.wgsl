struct Constants {
  s0: i32,
  s1: i32,
  s2: i32,
  s3: i32,
  s4: i32,
  start1: i32,
  zero0: i32,
  zero1: i32,
  zero2: i32,
}
@group(0) @binding(0) var<storage, read_write> b1: array<f32>;
@group(0) @binding(1) var<uniform> constants: Constants;
@compute @workgroup_size(256)
fn main(
  @builtin(local_invocation_id) item: vec3<u32>,
  @builtin(workgroup_id) group: vec3<u32>,
  @builtin(num_workgroups) groups: vec3<u32>,
) {
  let s0 = constants.s0;
  let s1 = constants.s1;
  let s2 = constants.s2;
  let s3 = constants.s3;
  let s4 = constants.s4;
  let start1 = constants.start1;
  let zero0 = constants.zero0;
  let zero1 = constants.zero1;
  let zero2 = constants.zero2;
  var a0: array<f32, 3>;
  var v0: f32;
  let t0 = i32(group.y);
  let t1 = i32(groups.x);
  let t2 = t0 * t1;
  let t3 = i32(group.x);
  let t4 = t2 + t3;
  let t5 = i32(item.x);
  let t6 = 8i - s2;
  let t7 = s3 == (-1i);
  let t8 = select(s3, 1i, t7);
  let t9 = t4 / t8;
  let t10 = -t4;
  let t11 = t10 ^ s4;
  let t12 = select(t9, t11, t7);
  let t13 = t12 * s3;
  let t14 = t4 - t13;
  let t15 = s2 & 31i;
  let t16 = t5 >> u32(t15);
  let t17 = t16 << u32(t15);
  let t18 = t5 - t17;
  let t19 = t14 << u32(t15);
  let t20 = t19 + t18;
  let t21 = t6 & 31i;
  let t22 = t12 << u32(t21);
  let t23 = t22 + t16;
  let t24 = bitcast<u32>(t20) < bitcast<u32>(s0);
  let t25 = bitcast<u32>(t23) < bitcast<u32>(s1);
  let t26 = t24 & t25;
  if t26 {
    let t27 = t23 * 2i;
    let t28 = t27 + t20;
    let t29 = start1;
    let t30 = t28 + t29;
    let t31 = t5 & s4;
    let t32 = t30 ^ t31;
    let t33 = b1[t32];
    a0[0i] = bitcast<f32>(0i ^ zero0);
    a0[1i] = bitcast<f32>(0i ^ zero0);
    a0[2i] = bitcast<f32>(0i ^ zero0);
    a0[0i] = t33;
    a0[1i] = bitcast<f32>(2143289344i ^ zero0);
    a0[2i] = bitcast<f32>((-2147483647i - 1i) ^ zero0);
    let t34 = bitcast<i32>(t33);
    let t35 = t34 ^ zero1;
    let t36 = bitcast<f32>(t35);
    let t37 = t35 & 2147483647i;
    let t38 = t37 <= 2139095040i;
    let t39 = t36 < bitcast<f32>(1065353216i ^ zero0);
    let t40 = t38 & t39;
    let t41 = !t40;
    if t41 {
      let t42 = a0[t23];
      v0 = t42;
    } else {
      let t43 = a0[0i];
      let t44 = bitcast<i32>(t43);
      let t45 = t44 ^ zero2;
      let t46 = bitcast<f32>(t45);
      let t47 = t36 - t46;
      v0 = t47;
    }
    let t48 = v0;
    b1[t30] = t48;
  }
}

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
  var v0: i32;
  var v1: f32;
  let t0 = i32(group.y);
  let t1 = i32(groups.x);
  let t2 = t0 * t1;
  let t3 = i32(group.x);
  let t4 = t2 + t3;
  let t5 = i32(item.x);
  let t6 = 8i - s2;
  let t7 = t1 == s3;
  if t7 {
    v0 = t0;
  } else {
    let t8 = bitcast<i32>(bitcast<u32>(t4) / bitcast<u32>(s3));
    v0 = t8;
  }
  let t9 = v0;
  let t10 = t9 * s3;
  let t11 = t4 - t10;
  let t12 = s2 & 31i;
  let t13 = t5 >> u32(t12);
  let t14 = t13 << u32(t12);
  let t15 = t5 - t14;
  let t16 = t11 << u32(t12);
  let t17 = t16 + t15;
  let t18 = t6 & 31i;
  let t19 = t9 << u32(t18);
  let t20 = t19 + t13;
  let t21 = bitcast<u32>(t17) < bitcast<u32>(s0);
  let t22 = bitcast<u32>(t20) < bitcast<u32>(s1);
  let t23 = t21 & t22;
  if t23 {
    let t24 = t20 * 2i;
    let t25 = t24 + t17;
    let t26 = start1;
    let t27 = t25 + t26;
    let t28 = t5 & s4;
    let t29 = t27 ^ t28;
    let t30 = b1[t29];
    a0[0i] = bitcast<f32>(0i ^ zero0);
    a0[1i] = bitcast<f32>(0i ^ zero0);
    a0[2i] = bitcast<f32>(0i ^ zero0);
    a0[0i] = t30;
    a0[1i] = bitcast<f32>(2143289344i ^ zero0);
    a0[2i] = bitcast<f32>((-2147483647i - 1i) ^ zero0);
    let t31 = bitcast<i32>(t30);
    let t32 = t31 ^ zero1;
    let t33 = bitcast<f32>(t32);
    let t34 = t32 & 2147483647i;
    let t35 = t34 <= 2139095040i;
    let t36 = t33 < bitcast<f32>(1065353216i ^ zero0);
    let t37 = t35 & t36;
    let t38 = !t37;
    if t38 {
      let t39 = a0[t20];
      v1 = t39;
    } else {
      let t40 = a0[0i];
      let t41 = bitcast<i32>(t40);
      let t42 = t41 ^ zero2;
      let t43 = bitcast<f32>(t42);
      let t44 = bitcast<f32>(1073741824i ^ zero0) - t43;
      v1 = t44;
    }
    let t45 = v1;
    b1[t27] = t45;
  }
}

struct Constants {
  s0: i32,
  s3: i32,
  s4: i32,
  start1: i32,
  start2: i32,
  zero0: i32,
  zero1: i32,
  zero2: i32,
}
@group(0) @binding(0) var<storage, read_write> b1: array<i32>;
@group(0) @binding(1) var<storage, read_write> b2: array<atomic<i32>>;
@group(0) @binding(2) var<uniform> constants: Constants;
@compute @workgroup_size(256)
fn main(
  @builtin(local_invocation_id) item: vec3<u32>,
  @builtin(workgroup_id) group: vec3<u32>,
  @builtin(num_workgroups) groups: vec3<u32>,
) {
  let s0 = constants.s0;
  let s3 = constants.s3;
  let s4 = constants.s4;
  let start1 = constants.start1;
  let start2 = constants.start2;
  let zero0 = constants.zero0;
  let zero1 = constants.zero1;
  let zero2 = constants.zero2;
  let t0 = i32(group.y);
  let t1 = t0 * s3;
  let t2 = i32(group.x);
  let t3 = t1 + t2;
  let t4 = i32(item.x);
  let t5 = t3 * 256i;
  let t6 = t5 + t4;
  let t7 = bitcast<u32>(t6) < bitcast<u32>(s0);
  if t7 {
    let t8 = t6 * 2i;
    let t9 = start1;
    let t10 = t6 + t9;
    let t11 = bitcast<i32>(bitcast<u32>(t10) >> u32(1i));
    let t12 = t4 & s4;
    let t13 = t11 ^ t12;
    let t14 = b1[t13];
    let t15 = t10 & 1i;
    let t16 = t15 * 16i;
    let t17 = t14 >> u32(t16);
    let t18 = t17 << u32(16i);
    let t19 = t18 >> u32(16i);
    let t20 = bitcast<i32>(bitcast<u32>(t19) >> u32(3i));
    let t21 = t20 << u32(24i);
    let t22 = t21 >> u32(24i);
    let t23 = t22 << u32(24i);
    let t24 = t23 >> u32(24i);
    let t25 = start2;
    let t26 = t8 + t25;
    let t27 = bitcast<i32>(bitcast<u32>(t26) >> u32(2i));
    let t28 = t26 & 3i;
    let t29 = t28 * 8i;
    let t30 = 255i << u32(t29);
    let t31 = t24 & 255i;
    let t32 = t31 << u32(t29);
    let t33 = t30 ^ t32;
    let t34 = t33 ^ (-1i);
    let t35 = atomicAnd(&b2[t27], t34);
    let t36 = atomicOr(&b2[t27], t32);
    let t37 = t36 & t33;
    let t38 = t37 != 0i;
    if t38 {
      loop {
        let t39 = atomicAnd(&b2[t27], t34);
        let t40 = atomicOr(&b2[t27], t32);
        let t41 = t40 & t33;
        let t42 = t41 == 0i;
        if t42 {
          break;
        }
        continue;
      }
    }
  }
}

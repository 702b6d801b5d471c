struct Constants {
  s0: i32,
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
  let s4 = constants.s4;
  let start1 = constants.start1;
  let start2 = constants.start2;
  let zero0 = constants.zero0;
  let zero1 = constants.zero1;
  let zero2 = constants.zero2;
  let t0 = i32(group.y);
  let t1 = i32(groups.x);
  let t2 = t0 * t1;
  let t3 = i32(group.x);
  let t4 = t2 + t3;
  let t5 = i32(item.x);
  let t6 = t4 * 256i;
  let t7 = t6 + t5;
  let t8 = bitcast<u32>(t7) < bitcast<u32>(s0);
  if t8 {
    let t9 = t7 * 2i;
    let t10 = start1;
    let t11 = t7 + t10;
    let t12 = bitcast<i32>(bitcast<u32>(t11) >> u32(1i));
    let t13 = b1[t12];
    let t14 = t11 & 1i;
    let t15 = t14 * 16i;
    let t16 = t13 >> u32(t15);
    let t17 = t16 << u32(16i);
    let t18 = t17 >> u32(16i);
    let t19 = bitcast<i32>(bitcast<u32>(t18) >> u32(3i));
    let t20 = t19 << u32(24i);
    let t21 = t20 >> u32(24i);
    let t22 = t21 << u32(24i);
    let t23 = t22 >> u32(24i);
    let t24 = start2;
    let t25 = t9 + t24;
    let t26 = bitcast<i32>(bitcast<u32>(t25) >> u32(2i));
    let t27 = t25 & 3i;
    let t28 = t27 * 8i;
    let t29 = 255i << u32(t28);
    let t30 = t23 & 255i;
    let t31 = t30 << u32(t28);
    let t32 = t29 ^ t31;
    let t33 = t32 ^ (-1i);
    let t34 = atomicAnd(&b2[t26], t33);
    let t35 = atomicOr(&b2[t26], t31);
    let t36 = t35 & t32;
    let t37 = t36 != 0i;
    if t37 {
      loop {
        let t38 = atomicAnd(&b2[t26], t33);
        let t39 = atomicOr(&b2[t26], t31);
        let t40 = t39 & t32;
        let t41 = t40 == 0i;
        if t41 {
          break;
        }
        continue;
      }
    }
  }
}

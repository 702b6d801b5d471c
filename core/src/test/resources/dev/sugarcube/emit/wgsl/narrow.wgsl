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
    let t13 = t5 & s4;
    let t14 = t12 ^ t13;
    let t15 = b1[t14];
    let t16 = t11 & 1i;
    let t17 = t16 * 16i;
    let t18 = t15 >> u32(t17);
    let t19 = t18 << u32(16i);
    let t20 = t19 >> u32(16i);
    let t21 = bitcast<i32>(bitcast<u32>(t20) >> u32(3i));
    let t22 = t21 << u32(24i);
    let t23 = t22 >> u32(24i);
    let t24 = t23 << u32(24i);
    let t25 = t24 >> u32(24i);
    let t26 = start2;
    let t27 = t9 + t26;
    let t28 = bitcast<i32>(bitcast<u32>(t27) >> u32(2i));
    let t29 = t27 & 3i;
    let t30 = t29 * 8i;
    let t31 = 255i << u32(t30);
    let t32 = t25 & 255i;
    let t33 = t32 << u32(t30);
    let t34 = t31 ^ t33;
    let t35 = t34 ^ (-1i);
    let t36 = atomicAnd(&b2[t28], t35);
    let t37 = atomicOr(&b2[t28], t33);
    let t38 = t37 & t34;
    let t39 = t38 != 0i;
    if t39 {
      loop {
        let t40 = atomicAnd(&b2[t28], t35);
        let t41 = atomicOr(&b2[t28], t33);
        let t42 = t41 & t34;
        let t43 = t42 == 0i;
        if t43 {
          break;
        }
        continue;
      }
    }
  }
}

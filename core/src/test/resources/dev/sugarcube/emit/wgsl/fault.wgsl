struct Constants {
  s0: i32,
  s4: i32,
  start0: i32,
  start1: i32,
  zero0: i32,
  zero1: i32,
  zero2: i32,
}
@group(0) @binding(0) var<storage, read_write> b0: array<atomic<i32>>;
@group(0) @binding(1) var<storage, read_write> b1: array<i64>;
@group(0) @binding(2) var<uniform> constants: Constants;
@compute @workgroup_size(256)
fn main(
  @builtin(local_invocation_id) item: vec3<u32>,
  @builtin(workgroup_id) group: vec3<u32>,
  @builtin(num_workgroups) groups: vec3<u32>,
) {
  let s0 = constants.s0;
  let s4 = constants.s4;
  let start0 = constants.start0;
  let start1 = constants.start1;
  let zero0 = constants.zero0;
  let zero1 = constants.zero1;
  let zero2 = constants.zero2;
  var v0: bool;
  var v1: bool;
  var v2: i32;
  var v3: i32;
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
    v0 = false;
    v1 = false;
    v2 = 0i;
    loop {
      let t9 = v2;
      let t10 = t9 >= t7;
      if t10 {
        break;
      }
      let t11 = start1;
      let t12 = t7 + t11;
      let t13 = t5 & s4;
      let t14 = t12 ^ t13;
      let t15 = b1[t14];
      let t16 = t15 == i64(-9223372036854775807 - 1);
      if t16 {
        v3 = 0i;
        v1 = true;
        break;
      }
      let t17 = b1[t14];
      let t18 = i64(t9);
      let t19 = t17 + t18;
      b1[t12] = t19;
      let t20 = t9 + 1i;
      v2 = t20;
      continue;
    }
    let t21 = v1;
    let t22 = !t21;
    if t22 {
      v0 = true;
    }
    let t23 = v0;
    let t24 = !t23;
    if t24 {
      let t25 = v3;
      let t26 = start0;
      let t27 = atomicOr(&b0[t26], 1i);
      let t28 = t27 == 0i;
      if t28 {
        let t29 = t26 + 1i;
        atomicStore(&b0[t29], t25);
        let t30 = t26 + 2i;
        atomicStore(&b0[t30], t7);
        let t31 = t26 + 3i;
        atomicStore(&b0[t31], 0i);
      }
      v0 = true;
    }
  }
}

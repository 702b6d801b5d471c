struct Constants {
  s0: i32,
  s3: i32,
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
  let s3 = constants.s3;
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
  let t1 = t0 * s3;
  let t2 = i32(group.x);
  let t3 = t1 + t2;
  let t4 = i32(item.x);
  let t5 = t3 * 256i;
  let t6 = t5 + t4;
  let t7 = bitcast<u32>(t6) < bitcast<u32>(s0);
  if t7 {
    v0 = false;
    v1 = false;
    v2 = 0i;
    loop {
      let t8 = v2;
      let t9 = t8 >= t6;
      if t9 {
        break;
      }
      let t10 = start1;
      let t11 = t6 + t10;
      let t12 = t4 & s4;
      let t13 = t11 ^ t12;
      let t14 = b1[t13];
      let t15 = t14 == i64(-9223372036854775807 - 1);
      if t15 {
        v3 = 0i;
        v1 = true;
        break;
      }
      let t16 = b1[t13];
      let t17 = i64(t8);
      let t18 = t16 + t17;
      b1[t11] = t18;
      let t19 = t8 + 1i;
      v2 = t19;
      continue;
    }
    let t20 = v1;
    let t21 = !t20;
    if t21 {
      v0 = true;
    }
    let t22 = v0;
    let t23 = !t22;
    if t23 {
      let t24 = v3;
      let t25 = start0;
      let t26 = atomicOr(&b0[t25], 1i);
      let t27 = t26 == 0i;
      if t27 {
        let t28 = t25 + 1i;
        atomicStore(&b0[t28], t24);
        let t29 = t25 + 2i;
        atomicStore(&b0[t29], t6);
        let t30 = t25 + 3i;
        atomicStore(&b0[t30], 0i);
      }
      v0 = true;
    }
  }
}

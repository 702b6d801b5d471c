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
    let t12 = t5 & s4;
    let t13 = t11 ^ t12;
    let t14 = b1[t13 >> 2u];
    v0 = t14.x;
    v1 = t14.y;
    v2 = t14.z;
    v3 = t14.w;
    let t18 = start2;
    let t19 = t9 + t18;
    let t20 = t19 ^ t12;
    let t21 = b2[t20 >> 2u];
    v4 = t21.x;
    v5 = t21.y;
    v6 = t21.z;
    v7 = t21.w;
    let t25 = v0;
    let t26 = bitcast<i32>(t25);
    let t27 = t26 ^ zero1;
    let t28 = bitcast<f32>(t27);
    let t29 = s5 * t28;
    let t30 = v4;
    let t31 = bitcast<i32>(t29);
    let t32 = t31 ^ zero1;
    let t33 = bitcast<f32>(t32);
    let t34 = bitcast<i32>(t30);
    let t35 = t34 ^ zero1;
    let t36 = bitcast<f32>(t35);
    let t37 = t33 + t36;
    v4 = t37;
    let t38 = v1;
    let t39 = bitcast<i32>(t38);
    let t40 = t39 ^ zero1;
    let t41 = bitcast<f32>(t40);
    let t42 = s5 * t41;
    let t43 = v5;
    let t44 = bitcast<i32>(t42);
    let t45 = t44 ^ zero1;
    let t46 = bitcast<f32>(t45);
    let t47 = bitcast<i32>(t43);
    let t48 = t47 ^ zero1;
    let t49 = bitcast<f32>(t48);
    let t50 = t46 + t49;
    v5 = t50;
    let t51 = v2;
    let t52 = bitcast<i32>(t51);
    let t53 = t52 ^ zero1;
    let t54 = bitcast<f32>(t53);
    let t55 = s5 * t54;
    let t56 = v6;
    let t57 = bitcast<i32>(t55);
    let t58 = t57 ^ zero1;
    let t59 = bitcast<f32>(t58);
    let t60 = bitcast<i32>(t56);
    let t61 = t60 ^ zero1;
    let t62 = bitcast<f32>(t61);
    let t63 = t59 + t62;
    v6 = t63;
    let t64 = v3;
    let t65 = bitcast<i32>(t64);
    let t66 = t65 ^ zero1;
    let t67 = bitcast<f32>(t66);
    let t68 = s5 * t67;
    let t69 = v7;
    let t70 = bitcast<i32>(t68);
    let t71 = t70 ^ zero1;
    let t72 = bitcast<f32>(t71);
    let t73 = bitcast<i32>(t69);
    let t74 = t73 ^ zero1;
    let t75 = bitcast<f32>(t74);
    let t76 = t72 + t75;
    v7 = t76;
    let t77 = v4;
    let t78 = v5;
    let t79 = v6;
    let t80 = v7;
    b2[t19 >> 2u] = vec4(t77, t78, t79, t80);
  } else {
    let t81 = t6 + t5;
    v8 = false;
    v9 = 0i;
    loop {
      let t82 = v9;
      let t83 = t82 >= 4i;
      if t83 {
        break;
      }
      let t84 = t82 * 256i;
      let t85 = t81 + t84;
      let t86 = s0 ^ s4;
      let t87 = bitcast<u32>(t85) >= bitcast<u32>(t86);
      if t87 {
        v8 = true;
        break;
      }
      let t88 = start1;
      let t89 = t85 + t88;
      let t90 = t5 & s4;
      let t91 = t89 ^ t90;
      let t92 = b1[t91 >> 2u][t91 & 3i];
      let t93 = bitcast<i32>(t92);
      let t94 = t93 ^ zero1;
      let t95 = bitcast<f32>(t94);
      let t96 = s5 * t95;
      let t97 = start2;
      let t98 = t85 + t97;
      let t99 = t98 ^ t90;
      let t100 = b2[t99 >> 2u][t99 & 3i];
      let t101 = bitcast<i32>(t96);
      let t102 = t101 ^ zero1;
      let t103 = bitcast<f32>(t102);
      let t104 = bitcast<i32>(t100);
      let t105 = t104 ^ zero1;
      let t106 = bitcast<f32>(t105);
      let t107 = t103 + t106;
      b2[t98 >> 2u][t98 & 3i] = t107;
      let t108 = t82 + 1i;
      v9 = t108;
      continue;
    }
    let t109 = v8;
    let t110 = !t109;
    if t110 {
      v8 = true;
    }
  }
}

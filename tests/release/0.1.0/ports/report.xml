<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="tarn">
  <testsuite name="dumps.toml: ripple_height.####.exr as ripple_height" tests="3" failures="0" errors="0" skipped="0">
    <testcase classname="dumps.toml: ripple_height.####.exr as ripple_height" name="one step at a time"><system-out>    every value is the same
    tolerance: 2.86e-06 of the value (and of the largest height that the step reads, as float32 sums may be reordered or fused)
</system-out></testcase>
    <testcase classname="dumps.toml: ripple_height.####.exr as ripple_height" name="early frames"><system-out>    every value is the same
    tolerance: 1.05e-05 (GPUs may miss a drop's cosine by 2⁻¹¹, and each step's roundings add up)
</system-out></testcase>
    <testcase classname="dumps.toml: ripple_height.####.exr as ripple_height" name="free-running"><system-out>    every value is the same
    tolerance: 1.05e-05 (GPUs may miss a drop's cosine by 2⁻¹¹, and each step's roundings add up)
</system-out></testcase>
  </testsuite>
</testsuites>

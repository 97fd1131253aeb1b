<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="outputs-1.sdl" tests="1" failures="1" errors="0">
  <testsuite name="outputs-1.sdl" tests="1" failures="1" errors="0">
    <testcase classname="outputs-1.sdl" name="outputs-1.sdl">
      <failure message="at 1 s, too far">failure: at 1 s, too far
   ╭─[ outputs-1.sdl:7:17 ]
 7 │ at 1 s { expect cart.position.x &lt; 1.5 m, &quot;too far&quot;; destroy create Resource(); }
   │                 ───────────┬───────────
   │                            ╰───────────── the left side is 2 m, the right side is 1.5 m
</failure>
    </testcase>
  </testsuite>
</testsuites>

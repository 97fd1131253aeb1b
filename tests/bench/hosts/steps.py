"""A host in the loop: it advances by one step at a time, and reads a field after each."""

from sdl_lang import Engine

STEPS = 2_000_000

run = Engine().compile("cart.sdl", "let cart = create SimpleEntity(velocity = (1 m/s, 0));").start()
cart = run.eval("cart")
for _ in range(STEPS):
    run.advance_steps()
    position = cart.position
print(f"{STEPS} steps, to {position[0]:.0f} m")

from collections.abc import Generator

import simpy

Process = Generator[simpy.Event, None, None]

CUSTOMERS = 100_000
env = simpy.Environment()
servers = simpy.Resource(env, capacity=3)
all_served = env.event()
state, served, waited = 1, 0, 0
line_area, line_length, line_since = 0, 0, 0


def draw(most: int) -> int:
    global state
    state = state * 48271 % 2147483647
    return 1 + state % most


def record_line() -> None:
    global line_area, line_length, line_since
    line_area += line_length * (env.now - line_since)
    line_length, line_since = len(servers.queue), env.now


def customer(service: int) -> Process:
    global served, waited
    arrived = env.now
    with servers.request() as request:
        record_line()
        yield request
        record_line()
        waited += env.now - arrived
        yield env.timeout(service)
    served += 1
    if served == CUSTOMERS:
        all_served.succeed()


def source() -> Process:
    for _ in range(CUSTOMERS):
        env.process(customer(draw(2_000_000)))
        yield env.timeout(draw(800_000))


env.process(source())
env.run(until=all_served)
print(f"served={served} waited={waited}")

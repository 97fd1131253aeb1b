#!/usr/bin/env python3
"""Has PyPI's opendis and Wireshark's tshark decode what `sdl run --dis-send` sends."""

import argparse
import math
import socket
import struct
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from opendis.PduFactory import createPdu
from opendis.RangeCoordinates import GPS

LATITUDE, LONGITUDE, HEIGHT = 48.1, -123.4, 250.0
EXERCISE = 7
ENTITY_STATE = 1
FIRE = 2

SCENARIO = f"""
scenario(
    step = 100 ms, duration = 200 ms, protocol = "dis", site = 12, application = 34, exercise = {EXERCISE},
    origin = {{latitude = {LATITUDE} deg, longitude = {LONGITUDE} deg, height = {HEIGHT} m}},
);
let unit = create Platoon(object_type = "3 (1 1 225 3 2 1 4)", marking = "First Platoon, B", heading = -100 deg);
let tank = create Tank(
    object_type = "1 1 225 1 2 3 4", marking = "Eleven char", superior = unit,
    position = (300 m, -200 m), heading = 30 deg,
);
let air = create Helicopter(marking = "H2", force = "opposing", position = (-1 km, 2 km, 150 m), heading = 200 deg);
tank.fire_at(air, munition = "2 1 225 2 13 4 5", speed = 20 km/s, result = "near", rounds = 3);
"""

# In metres and radians. tshark prints angles to six digits.
POSITION_TOLERANCE = 0.01
ANGLE_TOLERANCE = 1e-4
# In metres a second, for the same reason.
VELOCITY_TOLERANCE = 0.2


@dataclass(frozen=True)
class State:
    # The exercise, the site, the application, the number and the force.
    identity: list[int]
    object_type: list[int]
    marking: str
    position: list[float]
    angles: list[float]

    def agrees_with(self, other: "State") -> bool:
        turns = (math.remainder(a - b, math.tau) for a, b in zip(self.angles, other.angles, strict=True))
        return (
            (self.identity, self.object_type, self.marking) == (other.identity, other.object_type, other.marking)
            and math.dist(self.position, other.position) <= POSITION_TOLERANCE
            and all(abs(turn) <= ANGLE_TOLERANCE for turn in turns)
        )


def state(number: int, force: int, object_type: str, marking: str, place: list[float], heading: float) -> State:
    """`place` is east, north and up. The geodesy is that of opendis."""
    latitude, longitude, yaw = map(math.radians, (LATITUDE, LONGITUDE, 90 - heading))
    *origin, psi, theta, phi = GPS().llarpy2ecef(latitude, longitude, HEIGHT, 0, 0, yaw)
    east, north, up = place
    position = [float(coordinate) for coordinate in GPS().ned2ecef((north, east, -up), origin)]
    fields = [int(field) for field in object_type.split()]
    return State([EXERCISE, 12, 34, number, force], fields, marking, position, [psi, theta, phi])


EXPECTED = [
    state(1, 1, "1 1 225 3 2 1 4", "First Platoon, B", [300, -200, 0], -100),
    state(2, 1, "1 1 225 1 2 3 4", "Eleven char", [300, -200, 0], 30),
    state(3, 2, "1 2 0 21 0 0 0", "H2", [-1000, 2000, 150], 200),
]


@dataclass(frozen=True)
class Shot:
    # The exercise, and then the ids of the shooter, the target and the event.
    identity: list[int]
    munition: list[int]
    rounds: int
    position: list[float]
    velocity: list[float]
    # The range of a fire, or the result of a detonation.
    outcome: float

    def agrees_with(self, other: "Shot") -> bool:
        return (
            (self.identity, self.munition, self.rounds) == (other.identity, other.munition, other.rounds)
            and math.dist(self.position, other.position) <= POSITION_TOLERANCE
            and math.dist(self.velocity, other.velocity) <= VELOCITY_TOLERANCE
            and abs(self.outcome - other.outcome) <= POSITION_TOLERANCE
        )


def expected_shots() -> list[Shot]:
    muzzle, aim = EXPECTED[1].position, EXPECTED[2].position
    distance = math.dist(muzzle, aim)
    velocity = [(end - start) / distance * 20_000 for start, end in zip(muzzle, aim, strict=True)]
    identity = [EXERCISE, 12, 34, 2, 12, 34, 3, 12, 34, 1]
    munition = [2, 1, 225, 2, 13, 4, 5]
    return [Shot(identity, munition, 3, muzzle, velocity, distance), Shot(identity, munition, 3, aim, velocity, 2)]


EXPECTED_SHOTS = expected_shots()


def sent_by(sdl: Path) -> list[bytes]:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(60)
        address = f"127.0.0.1:{receiver.getsockname()[1]}"
        subprocess.run([sdl, "run", "--quiet", "-e", SCENARIO, "--dis-send", address], check=True, timeout=60)
        return [receiver.recv(8192) for _ in EXPECTED + EXPECTED_SHOTS]


def by_opendis(packet: bytes) -> State:
    pdu = createPdu(packet)
    own, kind, place, angles = pdu.entityID, pdu.entityType, pdu.entityLocation, pdu.entityOrientation
    return State(
        [pdu.exerciseID, own.siteID, own.applicationID, own.entityID, pdu.forceId],
        [kind.entityKind, kind.domain, kind.country, kind.category, kind.subcategory, kind.specific, kind.extra],
        pdu.marking.charactersString(),
        [place.x, place.y, place.z],
        [angles.psi, angles.theta, angles.phi],
    )


def shot_by_opendis(packet: bytes) -> Shot:
    pdu = createPdu(packet)
    identity = [pdu.exerciseID]
    for entity in (pdu.firingEntityID, pdu.targetEntityID):
        identity += [entity.siteID, entity.applicationID, entity.entityID]
    identity += [pdu.eventID.simulationAddress.site, pdu.eventID.simulationAddress.application, pdu.eventID.eventNumber]
    kind = pdu.descriptor.munitionType
    return Shot(
        identity,
        [kind.entityKind, kind.domain, kind.country, kind.category, kind.subcategory, kind.specific, kind.extra],
        pdu.descriptor.quantity,
        [pdu.location.x, pdu.location.y, pdu.location.z],
        [pdu.velocity.x, pdu.velocity.y, pdu.velocity.z],
        pdu.range if pdu.pduType == FIRE else pdu.detonationResult,
    )


def capture(packets: list[bytes]) -> bytes:
    """A pcap file of raw IPv4, with each packet in a datagram to the port of DIS."""
    loopback = socket.inet_aton("127.0.0.1")
    parts = [struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 101)]
    for packet in packets:
        datagram = struct.pack("!4H", 3000, 3000, 8 + len(packet), 0) + packet
        frame = struct.pack("!BBHIBBH4s4s", 0x45, 0, 20 + len(datagram), 0, 64, 17, 0, loopback, loopback) + datagram
        parts += [struct.pack("<4I", 0, 0, len(frame), len(frame)), frame]
    return b"".join(parts)


def dissected(packets: list[bytes]) -> list[ElementTree.Element]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "sent.pcap").write_bytes(capture(packets))
        command = ["tshark", "-n", "-r", str(path), "-Y", "not _ws.malformed", "-T", "pdml"]
        output = subprocess.run(command, check=True, capture_output=True, text=True, timeout=120).stdout
    return list(ElementTree.fromstring(output).iter("packet"))


def from_dissection(packet: ElementTree.Element) -> State:
    def shown(prefix: str, names: str) -> list[str]:
        """The first field of each name."""
        return [packet.findall(f".//field[@name='dis.{prefix}{name}']")[0].attrib["show"] for name in names.split()]

    if int(shown("", "pdu_type")[0]) == ENTITY_STATE:
        category = "category.air" if shown("", "entityDomain") == ["2"] else "category.land"
        own, marking = shown("entity_id_", "site application entity"), shown("", "entity_marking")
        kind = shown("", f"entityKind entityDomain country {category} subcategory specific extra")
        place, angles = shown("entity_location.", "x y z"), shown("entity_orientation.", "psi theta phi")
    else:
        own, marking = shown("aggregate_id_", "site application _aggregate"), shown("aggregate.", "marking")
        kind = shown("aggregate.", "kind domain country category subcategory specific extra")
        place, angles = shown("aggregate.center_of_mass_", "x y z"), shown("aggregate.", "psi theta phi")
    identity = shown("", "exer_id") + own + shown("", "force_id")
    return State([*map(int, identity)], [*map(int, kind)], marking[0], [*map(float, place)], [*map(float, angles)])


def shot_from_dissection(packet: ElementTree.Element) -> Shot:
    def every(name: str) -> list[str]:
        return [field.attrib["show"] for field in packet.findall(f".//field[@name='dis.{name}']")]

    def shown(prefix: str, names: str) -> list[str]:
        return [every(prefix + name)[0] for name in names.split()]

    is_fire = int(every("pdu_type")[0]) == FIRE
    identity = every("exer_id")
    for index in (0, 1):
        identity += [every(f"entity_id_{part}")[index] for part in ("site", "application", "entity")]
    identity += shown("", "site application event_number")
    return Shot(
        [*map(int, identity)],
        [*map(int, shown("", "entityKind entityDomain country category subcategory specific extra"))],
        int(every("quality")[0]),
        [*map(float, shown("fire.location." if is_fire else "detonation.location.", "x y z"))],
        [*map(float, shown("linear_velocity.", "x y z"))],
        float(every("range" if is_fire else "detonation.result")[0]),
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sdl", type=Path, help="the command to test")
    packets = sent_by(parser.parse_args().sdl)
    # opendis cannot read the first, an Aggregate State.
    readings = {
        "opendis": zip(map(by_opendis, packets[1:3]), EXPECTED[1:], strict=True),
        "tshark": zip(map(from_dissection, dissected(packets[:3])), EXPECTED, strict=True),
    }
    is_wrong = False
    for decoder, pairs in readings.items():
        for found, expected in pairs:
            is_wrong |= not (agrees := found.agrees_with(expected))
            print(f"{decoder}, {expected.marking}: {'right' if agrees else f'read {found}, expected {expected}'}")
    shot_readings = {
        "opendis": [shot_by_opendis(packet) for packet in packets[3:]],
        "tshark": [shot_from_dissection(packet) for packet in dissected(packets[3:])],
    }
    for decoder, shots in shot_readings.items():
        for name, shot, wanted in zip(("Fire", "Detonation"), shots, EXPECTED_SHOTS, strict=True):
            is_wrong |= not (agrees := shot.agrees_with(wanted))
            print(f"{decoder}, {name}: {'right' if agrees else f'read {shot}, expected {wanted}'}")
    return int(is_wrong)


if __name__ == "__main__":
    sys.exit(main())

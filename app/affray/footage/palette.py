"""The colours of 8-bit video. A file states them only where they change, so a seek misses them."""

from typing import Final, cast

import av
from av.packet import PacketSideData, packet_sidedata_type_from_literal

_NAME: Final = "palette"


def stated_in(packet: av.Packet) -> bytes | None:
    return bytes(cast(bytes, packet.get_sidedata(_NAME))) if packet.has_sidedata(_NAME) else None


def attach(packet: av.Packet, colours: bytes | None) -> None:
    if colours:
        side_data = PacketSideData(packet_sidedata_type_from_literal(_NAME), len(colours))  # type: ignore[call-arg]
        side_data.update(colours)
        packet.set_sidedata(side_data)

"""Made-up `ibv_devinfo -v` output, as long as that of a real RoCE adapter: 140 lines a device."""

GUID = "0200:5e10:0011"
FIRMWARE = "28.39.1002"

# What ib-detect reads past is filler, in the tool's two shapes of line.
CAPABILITIES = ("".join(f"\tmax_resource_{number}:\t\t{1 << number % 24}\n" for number in range(66))
                + "".join(f"\t\t\t\t\tCAPABILITY_FLAG_{number}\n" for number in range(42)))
PORT_DETAILS = "".join(f"\t\t\tport_detail_{number}:\t\t0x0000\n" for number in range(13))


def device_text(number: int, gids: int) -> str:
    addresses = [f"fe80:0000:0000:0000:{GUID}:{number:04x}, RoCE v1",
                 f"fe80::{GUID}:{number:x}, RoCE v2"]
    addresses += [f"::ffff:198.18.{number}.{host}, RoCE v2" for host in range(1, gids - 1)]
    table = "".join(f"\t\t\tGID[{index:3}]:\t\t{text}\n" for index, text in enumerate(addresses))
    return f"""hca_id:\tmlx5_{number}
\ttransport:\t\t\tInfiniBand (0)
\tfw_ver:\t\t\t\t{FIRMWARE}
\tnode_guid:\t\t\t{GUID}:{number:04x}
\tsys_image_guid:\t\t\t{GUID}:{number:04x}
\tvendor_id:\t\t\t0x02c9
\tphys_port_cnt:\t\t\t1
{CAPABILITIES}\t\tport:\t1
\t\t\tstate:\t\t\tPORT_ACTIVE (4)
\t\t\tactive_mtu:\t\t4096 (5)
\t\t\tlink_layer:\t\tEthernet
{PORT_DETAILS}\t\t\tgid_tbl_len:\t\t256
\t\t\tactive_width:\t\t4X (2)
\t\t\tactive_speed:\t\t50.0 Gbps (64)
{table}
"""


def devinfo_output(devices: int, gids: int = 4) -> str:
    return "".join(device_text(number, gids) for number in range(devices))

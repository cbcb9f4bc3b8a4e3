"""Write the table that vk_layer/device_nodes.h declares, from Vulkan's registry.

Usage: generate_features.py VK.XML OUTPUT.c
"""

import re
import sys
import xml.etree.ElementTree as ET
from pathlib import Path


def features_of(struct: ET.Element, structs: dict[str, ET.Element]) -> list[str]:
    """Empty unless nothing but features follows sType and pNext."""
    members = [(each.findtext("type"), each.findtext("name", "")) for each in struct.findall("member")]
    members = [(kind, name) for kind, name in members if name not in ("sType", "pNext")]
    if [kind for kind, _ in members] == ["VkPhysicalDeviceFeatures"]:
        return features_of(structs["VkPhysicalDeviceFeatures"], structs)
    is_features = "Features" in struct.attrib["name"] and all(kind == "VkBool32" for kind, _ in members)
    return [name for _, name in members] if is_features else []


def main() -> None:
    registry = ET.parse(sys.argv[1]).getroot()
    structs = {each.attrib["name"]: each for each in registry.iterfind("types/type[@category='struct']")}
    # A version or an extension is also a macro, if the headers have it.
    owners: dict[str, list[str]] = {}
    for owner in [*registry.iterfind("feature"), *registry.iterfind("extensions/extension")]:
        for required in owner.iterfind("require"):
            if "vulkan" in required.get("api", "vulkan").split(","):
                for each in required.iterfind("type"):
                    owners.setdefault(each.attrib["name"], []).append(owner.attrib["name"])

    lines = ['#include "vk_layer/device_nodes.h"', "const struct device_node DEVICE_NODES[] = {"]
    for name in sorted(owners.keys() & structs.keys(), key=lambda name: (bool(re.search(r"Vulkan\d", name)), name)):
        struct = structs[name]
        if "VkDeviceCreateInfo" in struct.get("structextends", "").split(","):
            structure_type = struct.findall("member")[0].attrib["values"]
            lines.append("#if " + " || ".join(f"defined({owner})" for owner in owners[name]))
            lines += [f'{{{structure_type}, sizeof({name}), "{" ".join(features_of(struct, structs))}"}},', "#endif"]
    lines += ["NEWER_DEVICE_NODES", "{0},", "};", ""]
    Path(sys.argv[2]).write_text("\n".join(lines))


if __name__ == "__main__":
    main()

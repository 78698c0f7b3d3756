"""What both ends need to know about addresses."""

import ipaddress


def is_loopback(host: str) -> bool:
    """Whether this name or address means the machine that uses it."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified

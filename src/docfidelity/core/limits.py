"""How large a document may be."""

from __future__ import annotations

import attrs

from docfidelity.core.errors import LimitExceeded


@attrs.frozen(kw_only=True)
class Limits:
    """Bounds on one document: its size, unpacked or expanded too, and how deeply it nests."""

    max_bytes: int = 256 * 2**20
    max_depth: int = 200

    def check_size(self, size: int, file: str = "", line: int = 0) -> None:
        """Raise `LimitExceeded` if `size` bytes are too many."""
        if size > self.max_bytes:
            raise LimitExceeded(f"larger than the limit of {self.max_bytes:,} bytes (max_bytes)", file, line)


DEFAULT_LIMITS = Limits()

"""Turns `flopcast validate --constants --format json`, on standard input, into docs/constants.md."""
import json
import sys

HEAD = """# Fitted constants

Every constant that was [fitted](validation.md#fitting). A part inherits from its base, so `generic`, `other` and `rdma`
hold what GPUs, stacks and RDMA transports share. No efficiency may pass 1, and no kernel runs above the GPU's peak. HBM traffic
below 1 (the `_passes` keys) means that part of that work is fused into a GEMM. `scripts/update-reference.sh` writes this page.

| Key | Meaning | Bounds | Values |
|---|---|---|---|"""


def main() -> None:
    print(HEAD)
    for row in json.load(sys.stdin)["constants"]:
        print(f"| `{row['kind']}.{row['key']}` | {row['meaning']} | {row['min']:g} to {row['max']:g} | {row['values']} |")


if __name__ == "__main__":
    main()

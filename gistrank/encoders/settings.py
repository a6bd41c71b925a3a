"""Settings of the encoders."""

from pydantic import Field

from gistrank.settings import Section


class EncoderSettings(Section):
    # "auto" takes an NVIDIA GPU where there is one and the extra `models` is installed, else the CPU.
    device: str = Field("auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")

"""The kind ``growth``."""

from ..cranium.reference import HeadReference
from .base import Kind
from .head_projection import project_head

KIND = Kind("growth", HeadReference, project_head)

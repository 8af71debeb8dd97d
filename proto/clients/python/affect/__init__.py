"""A game's client for affectd: controls and tension in; inputs, events and answers out."""

from .camera import Camera
from .client import Client
from .requests import Refused

__all__ = ["Camera", "Client", "Refused"]

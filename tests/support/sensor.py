"""An IOM on a pty, written without the product's emulator. Its pulse is simulated."""

import math
import os
import threading
import time
import tty
from pathlib import Path


def iom_sample(index, bpm=72):
    seconds = index / 32
    phase = 2 * math.pi * seconds * bpm / 60
    pulse = 2000 + 300 * math.sin(phase) + 90 * math.sin(2 * phase + 1)
    skin = 500 + 20 * math.sin(seconds / 3) + index % 3
    return b"<RAW>%04X %04X<\\RAW>\n\r" % (round(skin), round(pulse))


class Iom:
    """Sends 32 samples a second while its `with` block lasts, and notes when it sent each."""

    def __init__(self):
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)
        os.set_blocking(self.master, False)
        self.port = os.ttyname(self.slave)
        self.sent = []
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self.play)

    def station(self, name="p1"):
        return f"[station {name}]\ndriver = iom\nport = {self.port}\n"

    def is_open(self, process):
        descriptors = Path(f"/proc/{process.pid}/fd").iterdir()
        return self.port in (os.path.realpath(descriptor) for descriptor in descriptors)

    def play(self):
        start = time.monotonic()
        index = 0
        while not self.stopping.wait(max(0, start + index / 32 - time.monotonic())):
            try:
                os.write(self.master, iom_sample(index))
                self.sent.append(time.monotonic())
            except BlockingIOError:
                pass
            index += 1

    def send_at_once(self, data):
        os.set_blocking(self.master, True)
        with open(self.master, "wb", closefd=False) as port:
            port.write(data)

    def start(self):
        self.stopping.clear()
        self.thread = threading.Thread(target=self.play)
        self.thread.start()

    def stop(self):
        self.stopping.set()
        if self.thread.is_alive():
            self.thread.join()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        os.close(self.master)
        os.close(self.slave)

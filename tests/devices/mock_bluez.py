"""A stand-in for BlueZ with simulated heart-rate sensors, on the bus whose address is given.

Each line of input is JSON, [method, arguments...], which is called on `Bluez` and answered."""

import json
import struct
import sys
import time

import dbus
import dbus.service
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib

PROPERTIES, MANAGER = "org.freedesktop.DBus.Properties", "org.freedesktop.DBus.ObjectManager"
ADAPTER, DEVICE, CHARACTERISTIC, BATTERY = (
    f"org.bluez.{name}1" for name in ("Adapter", "Device", "GattCharacteristic", "Battery")
)
STEP_MS = 250  # to be seen, to connect, and to resolve services
ATTEMPT_S = 4  # after which Connect gives up


def uuid(short):
    return f"0000{short}-0000-1000-8000-00805f9b34fb"


def error(name, text):
    return dbus.DBusException(text, name=name if "." in name else f"org.bluez.Error.{name}")


class Node(dbus.service.Object):
    def __init__(self, bluez, path, interface, **values):
        super().__init__(bluez.bus, path)
        self.bluez, self.path, self.interface = bluez, dbus.ObjectPath(path), interface
        self.values = values
        self.interfaces = {interface: values}

    def show(self, shown=True):
        if shown and self.path not in self.bluez.listed:
            self.bluez.listed[self.path] = self.interfaces
            self.bluez.InterfacesAdded(self.path, self.interfaces)
        elif not shown and self.bluez.listed.pop(self.path, None):
            self.bluez.InterfacesRemoved(self.path, list(self.interfaces))

    def change(self, **values):
        self.values.update(values)
        self.PropertiesChanged(self.interface, values, [])

    @dbus.service.signal(PROPERTIES, "sa{sv}as")
    def PropertiesChanged(self, interface, changed, invalidated):
        pass


class Adapter(Node):
    @dbus.service.method(ADAPTER, "a{sv}")
    def SetDiscoveryFilter(self, _):
        pass

    @dbus.service.method(ADAPTER, sender_keyword="sender")
    def StartDiscovery(self, sender):
        self.bluez.scanners.add(sender)
        self.change(Discovering=True)

    @dbus.service.method(ADAPTER, sender_keyword="sender")
    def StopDiscovery(self, sender):
        self.bluez.scanners.discard(sender)
        self.change(Discovering=bool(self.bluez.scanners))


class Characteristic(Node):
    @dbus.service.method(CHARACTERISTIC)
    def StartNotify(self):
        if self.path not in self.bluez.listed:
            raise error("Failed", "Not connected")
        self.values["Notifying"] = True

    @dbus.service.method(CHARACTERISTIC, "a{sv}", "ay")
    def ReadValue(self, _):
        return self.values["Value"]


class Sensor(Node):
    """`kind` is strap, watch (a rate only) or lamp (no Heart Rate service)."""

    def __init__(self, bluez, address, name, intervals, kind):
        path = "/org/bluez/hci0/dev_" + address.replace(":", "_")
        super().__init__(
            bluez,
            path,
            DEVICE,
            Address=address,
            AddressType="public",
            Name=name,
            Adapter=dbus.ObjectPath("/org/bluez/hci0"),
            UUIDs=[uuid("1800" if kind == "lamp" else "180d")],
            RSSI=dbus.Int16(-60),
            ManufacturerData=dbus.Dictionary({dbus.UInt16(107): dbus.ByteArray(b"\1")}, "qv"),
            Connected=False,
            ServicesResolved=False,
        )
        self.measurement = Characteristic(bluez, path + "/s1/c1", CHARACTERISTIC, UUID=uuid("2a37"))
        level = Characteristic(
            bluez, path + "/s2/c1", CHARACTERISTIC, UUID=uuid("2a19"), Value=dbus.ByteArray(b"\x0c")
        )
        self.parts = {"strap": [self.measurement], "watch": [self.measurement, level], "lamp": []}
        self.kind, self.intervals = kind, intervals
        self.present = self.touching = True
        self.attempt = None
        self.connects, self.sent = 0, []
        self.beat, self.beat_clock = 0, time.monotonic()
        GLib.timeout_add(STEP_MS, self.step)
        GLib.timeout_add(1000, self.notify)

    def step(self):
        reachable = self.present and self.bluez.adapter.values["Powered"]
        if reachable and self.bluez.scanners:
            self.show()
        if self.values["Connected"] and not self.values["ServicesResolved"] and reachable:
            for part in self.parts[self.kind]:
                part.show()
            if self.kind == "strap":
                self.interfaces[BATTERY] = {"Percentage": dbus.Byte(80)}
            self.change(ServicesResolved=True)
        if self.attempt and (reachable or time.monotonic() > self.attempt[0] + ATTEMPT_S):
            (_, done, failed), self.attempt = self.attempt, None
            if reachable:
                self.change(Connected=True)
                done()
            else:
                failed(error("Failed", "le-connection-abort-by-local"))
        return True

    def notify(self):
        beats = []
        while self.beat_clock + (interval := self.intervals[self.beat]) < time.monotonic():
            self.beat_clock += interval
            beats.append(interval)
            self.beat = (self.beat + 1) % len(self.intervals)
        recent = [self.intervals[(self.beat - n) % len(self.intervals)] for n in range(1, 9)]
        if self.present and self.measurement.values.get("Notifying"):
            beats = beats if self.kind == "strap" else []
            flags = 4 | 2 * self.touching | 16 * bool(beats)
            counts = [round(interval * 1024) for interval in beats]
            packet = struct.pack(f"<BB{len(beats)}H", flags, round(480 / sum(recent)), *counts)
            self.measurement.change(Value=dbus.ByteArray(packet))
            self.sent += beats
        return True

    @dbus.service.method(DEVICE, async_callbacks=("done", "failed"))
    def Connect(self, done, failed):
        self.connects += 1
        if self.attempt:
            failed(error("InProgress", "In Progress"))
        else:
            self.attempt = (time.monotonic(), done, failed)

    @dbus.service.method(DEVICE)
    def Disconnect(self):
        self.measurement.values["Notifying"] = False
        for part in self.parts[self.kind]:
            part.show(False)
        self.change(Connected=False, ServicesResolved=False)


class Bluez(dbus.service.Object):
    def __init__(self, bus):
        super().__init__(bus, "/")
        self.bus, self.listed, self.sensors, self.scanners = bus, {}, {}, set()
        self.adapter = Adapter(self, "/org/bluez/hci0", ADAPTER, Powered=True, Discovering=False)
        self.adapter.show()
        self.denying = False
        self.own_name(True)

    @dbus.service.method(MANAGER, "", "a{oa{sa{sv}}}")
    def GetManagedObjects(self):
        if self.denying:
            raise error("org.freedesktop.DBus.Error.AccessDenied", "Rejected send message")
        return self.listed

    @dbus.service.signal(MANAGER, "oa{sa{sv}}")
    def InterfacesAdded(self, path, interfaces):
        pass

    @dbus.service.signal(MANAGER, "oas")
    def InterfacesRemoved(self, path, interfaces):
        pass

    def own_name(self, owned):
        (self.bus.request_name if owned else self.bus.release_name)("org.bluez")
        for sensor in self.sensors.values():
            sensor.measurement.values["Notifying"] = False
            sensor.values.update(Connected=False, ServicesResolved=False)

    def deny(self, denying):
        self.denying = denying

    def plug(self, plugged):
        self.adapter.show(plugged)

    def power(self, on):
        self.scanners.clear()
        self.adapter.change(Powered=on, Discovering=False)
        for sensor in self.sensors.values():
            sensor.Disconnect()

    def add(self, address, name, intervals, kind="strap"):
        self.sensors[address] = Sensor(self, address, name, intervals, kind)

    def touch(self, address, touching):
        self.sensors[address].touching = touching

    def leave(self, address, how):
        """A link that is `dropped`, one that is also `forgotten` by BlueZ, or a `silent` one."""
        sensor = self.sensors[address]
        sensor.present = False
        if how != "silent":
            sensor.Disconnect()
        if how == "forgotten":
            sensor.show(False)

    def come_back(self, address):
        self.sensors[address].present = True
        return time.monotonic()

    def report(self, address):
        sensor = self.sensors[address]
        return {"connects": sensor.connects, "sent": sensor.sent, **sensor.values} | {
            "ManufacturerData": None
        }


def main():
    DBusGMainLoop(set_as_default=True)
    bluez = Bluez(dbus.bus.BusConnection(sys.argv[1]))
    loop = GLib.MainLoop()

    def obey(*_):
        if line := sys.stdin.readline():
            method, *arguments = json.loads(line)
            print(json.dumps(getattr(bluez, method)(*arguments)), flush=True)
        else:
            loop.quit()
        return True

    GLib.io_add_watch(sys.stdin, GLib.IO_IN | GLib.IO_HUP, obey)
    loop.run()


if __name__ == "__main__":
    main()

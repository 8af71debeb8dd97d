"""The strap page, on a mock of Web Bluetooth. No real sensor is involved."""

import pytest

from support.programs import wait_for

pytestmark = pytest.mark.plain

STATIONS = "[station p1]\ndriver = client\n[station p2]\ndriver = sim\n"
# A real strap's packet: 77 bpm, and one interval of 790/1024 s.
PACKET = [0x16, 0x4D, 0x16, 0x03]
BLUETOOTH = f"""
const sensor = (globalThis.sensor = {{inRange: true, chosen: true, packet: {PACKET}}});
const refusal = (name) => Promise.reject(new DOMException("mock", name));
const measurement = {{
  notifying: false,
  async startNotifications() {{ this.notifying = true; }},
}};
const characteristics = {{
  heart_rate_measurement: measurement,
  battery_level: {{readValue: async () => new DataView(Uint8Array.of(64).buffer)}},
}};
const gatt = (sensor.gatt = {{
  connected: false,
  async connect() {{
    this.connected = sensor.inRange;
    return this.connected ? this : refusal("NetworkError");
  }},
  disconnect() {{ this.connected = measurement.notifying = false; }},
  async getPrimaryService(name) {{
    if (!sensor.allowed.includes(name)) return refusal("SecurityError");
    return {{getCharacteristic: async (wanted) => characteristics[wanted]}};
  }},
}});
setInterval(() => {{
  if (!measurement.notifying) return;
  // As in a browser, the view need not start where its buffer does.
  measurement.value = new DataView(Uint8Array.of(255, ...sensor.packet).buffer, 1);
  measurement.oncharacteristicvaluechanged();
}}, 771.5);
Object.defineProperty(navigator, "bluetooth", {{value: {{
  getAvailability: async () => true,
  async requestDevice({{filters, optionalServices}}) {{
    if (!navigator.userActivation.isActive) return refusal("SecurityError");
    sensor.allowed = [...filters[0].services, ...optionalServices];
    return sensor.chosen ? {{name: "Mock <b>H1", gatt}} : refusal("NotFoundError");
  }},
}}}});
"""


def test_a_strap_feeds_its_station_through_its_own_loss_and_the_daemons(start, browser):
    daemon = start(STATIONS)
    with browser.before_pages(BLUETOOTH):
        browser.open(daemon, "/")
        browser.click("Connect a strap")
        browser.find("Choose a sensor")
    browser.run("sensor.chosen = false")
    browser.click("Choose a sensor")
    wait_for(lambda: browser.text("#trouble"))
    browser.run("sensor.chosen = true")
    browser.double_click("Choose a sensor")
    browser.wait("[data-state=feeding]")
    assert browser.text("#rate") == "77 bpm" and "Mock <b>H1" in browser.text("#state")
    wait_for(lambda: daemon.station()["source"]["battery"] == 64)
    stored = "SELECT DISTINCT rr FROM all_samples WHERE session = ? AND rr NOT NULL"
    intervals = wait_for(lambda: daemon.query(stored, daemon.station()["session"]))
    assert intervals == [(pytest.approx(771.5, abs=0.1),)]

    browser.run("sensor.inRange = false; sensor.gatt.disconnect()")
    browser.wait("[data-state=reconnecting]")
    assert not browser.text("#rate")
    browser.run("sensor.inRange = true")
    browser.wait("[data-state=feeding]")

    daemon.kill()
    wait_for(lambda: browser.text("#trouble") and not browser.has("[data-state=feeding]"))
    daemon.start()
    wait_for(lambda: daemon.station()["online"] and not browser.text("#trouble"))

    browser.run("sensor.packet = [0x14, 77]")
    wait_for(lambda: daemon.station()["source"]["contact"] is False)
    assert "bpm" not in browser.text("#rate")
    browser.click("Disconnect")
    browser.wait("[data-state=unpaired]")
    assert not browser.run("return sensor.gatt.connected")
    browser.forgive_outage()


def test_the_page_says_why_it_cannot_be_used(start, browser):
    daemon = start(STATIONS)
    with browser.before_pages("delete Navigator.prototype.bluetooth"):
        for station, advice in [("p1", "Chrome"), ("p2", "driver = client")]:
            browser.open(daemon, "/strap/", station=station)
            browser.wait_text(advice, "#trouble")
            assert not browser.has("button:enabled")

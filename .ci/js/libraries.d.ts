// /lib/dygraph.js is a classic script, which defines a global.
declare const Dygraph: typeof import("dygraphs").default & {
  PLUGINS: unknown[];
  Plugins: { Legend: unknown };
};

// The part of Web Bluetooth that strap.js uses. TypeScript's own library has none of it.
interface Navigator {
  bluetooth?: Bluetooth;
}
interface Bluetooth {
  getAvailability(): Promise<boolean>;
  requestDevice(options: object): Promise<BluetoothDevice>;
}
interface BluetoothDevice {
  name?: string;
  gatt: BluetoothServer;
}
interface BluetoothServer {
  connected: boolean;
  connect(): Promise<BluetoothServer>;
  disconnect(): void;
  getPrimaryService(
    name: string,
  ): Promise<{ getCharacteristic(name: string): Promise<BluetoothCharacteristic> }>;
}
interface BluetoothCharacteristic {
  value: DataView;
  oncharacteristicvaluechanged: (() => void) | null;
  readValue(): Promise<DataView>;
  startNotifications(): Promise<unknown>;
}

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Affectd.Engine
{
    /// <summary>What moving a control from low to high does to the player's tension.</summary>
    public enum Direction { Unknown, Rises, Falls }

    public enum Signal { Bvp, Sc, EmgSmile, EmgFrown, Rr, Hr }

    public enum State { Warming, Adapting, Holding, Fixed, Offline }

    /// <summary>
    /// Follows one player; affect_engine.h describes each call. Use it from one thread at a time.
    /// Setting up throws an ArgumentException. What a game calls each frame returns false instead,
    /// and Error says why, so that a sensor's bad packet cannot end the game.
    /// </summary>
    public sealed class AffectEngine : IDisposable
    {
        readonly Handle engine = affect_engine_create();

        public AffectEngine()
        {
            if (engine.IsInvalid)
                throw new OutOfMemoryException();
        }

        public void Dispose() => engine.Dispose();

        public void Declare(string name, double low, double high, Direction tension = Direction.Unknown) =>
            Require(affect_engine_declare(engine, name, low, high, tension));
        public void Set(string key, double value) => Require(affect_engine_set(engine, key, value));
        public void Goal(string goal) => Require(affect_engine_goal(engine, goal));
        public void Learn(bool learn = true) => Require(affect_engine_learn(engine, Flag(learn)));
        public void Hold(bool hold = true) => Require(affect_engine_hold(engine, Flag(hold)));

        public void LoadModel(string json)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(json);
            Require(affect_engine_load_model(engine, bytes, Size(bytes)));
        }

        /// <summary>A Bluetooth Heart Rate Measurement that has just arrived.</summary>
        public bool PushPacket(byte[] packet) => affect_engine_push_packet(engine, packet, Size(packet)) == 0;
        public bool Push(Signal signal, double time, double value) =>
            affect_engine_push(engine, signal, time, value) == 0;
        public bool Input(string name, double value) => affect_engine_input(engine, name, value) == 0;
        /// <summary>Once a frame, with the real time since the last.</summary>
        public bool Update(double seconds) => affect_engine_update(engine, seconds) == 0;

        public double Control(string name) => Known(affect_engine_control(engine, name));
        public double Eased(string name) => Known(affect_engine_eased(engine, name));
        public double Time => affect_engine_time(engine);

        /// <summary>From 0 to 1, with the controls' expected effect. Null without a sound signal.</summary>
        public double? Tension => Maybe(affect_engine_tension(engine));
        public double? BodyTension => Maybe(affect_engine_body_tension(engine));
        public double? HeartRate => Maybe(affect_engine_heart_rate(engine));
        public double? Estimate(string state) => Maybe(affect_engine_estimate(engine, state));
        public State State => affect_engine_state(engine);
        public string Reason => Text(affect_engine_reason(engine));
        public string Error => Text(affect_engine_error(engine));

        /// <summary>The player's learned effects, as JSON.</summary>
        public string Save() => Text(affect_engine_save(engine));

        public void Restore(string json)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(json);
            Require(affect_engine_restore(engine, bytes, Size(bytes)));
        }

        public void Record(bool record = true) => Require(affect_engine_record(engine, Flag(record)));
        /// <summary>The CSV text recorded since the last call.</summary>
        public string TakeRecording() => Text(affect_engine_take_recording(engine));

        void Require(int result)
        {
            if (result != 0)
                throw new ArgumentException(Error);
        }

        double Known(double value) => Maybe(value) ?? throw new ArgumentException(Error);
        static double? Maybe(double value) => double.IsNaN(value) ? (double?)null : value;
        static byte Flag(bool on) => (byte)(on ? 1 : 0);
        static UIntPtr Size(byte[] bytes) => (UIntPtr)(uint)(bytes?.Length ?? 0);

        string Text(IntPtr address)
        {
            string text = Marshal.PtrToStringAnsi(address);
            GC.KeepAlive(engine);
            return text;
        }

        sealed class Handle : SafeHandle
        {
            public Handle() : base(IntPtr.Zero, true) { }
            public override bool IsInvalid => handle == IntPtr.Zero;

            protected override bool ReleaseHandle()
            {
                affect_engine_destroy(handle);
                return true;
            }
        }

        const string Library = "affect-engine";
        [DllImport(Library)] static extern Handle affect_engine_create();
        [DllImport(Library)] static extern void affect_engine_destroy(IntPtr engine);
        [DllImport(Library)] static extern IntPtr affect_engine_error(Handle engine);
        [DllImport(Library)] static extern int affect_engine_declare(Handle engine, string name, double low, double high, Direction tension);
        [DllImport(Library)] static extern int affect_engine_set(Handle engine, string key, double value);
        [DllImport(Library)] static extern int affect_engine_goal(Handle engine, string goal);
        [DllImport(Library)] static extern int affect_engine_load_model(Handle engine, byte[] json, UIntPtr size);
        [DllImport(Library)] static extern int affect_engine_learn(Handle engine, byte learn);
        [DllImport(Library)] static extern int affect_engine_hold(Handle engine, byte hold);
        [DllImport(Library)] static extern int affect_engine_push_packet(Handle engine, byte[] packet, UIntPtr size);
        [DllImport(Library)] static extern int affect_engine_push(Handle engine, Signal signal, double time, double value);
        [DllImport(Library)] static extern int affect_engine_input(Handle engine, string name, double value);
        [DllImport(Library)] static extern int affect_engine_update(Handle engine, double seconds);
        [DllImport(Library)] static extern double affect_engine_time(Handle engine);
        [DllImport(Library)] static extern double affect_engine_control(Handle engine, string name);
        [DllImport(Library)] static extern double affect_engine_eased(Handle engine, string name);
        [DllImport(Library)] static extern double affect_engine_tension(Handle engine);
        [DllImport(Library)] static extern double affect_engine_body_tension(Handle engine);
        [DllImport(Library)] static extern double affect_engine_heart_rate(Handle engine);
        [DllImport(Library)] static extern double affect_engine_estimate(Handle engine, string state);
        [DllImport(Library)] static extern State affect_engine_state(Handle engine);
        [DllImport(Library)] static extern IntPtr affect_engine_reason(Handle engine);
        [DllImport(Library)] static extern IntPtr affect_engine_save(Handle engine);
        [DllImport(Library)] static extern int affect_engine_restore(Handle engine, byte[] json, UIntPtr size);
        [DllImport(Library)] static extern int affect_engine_record(Handle engine, byte record);
        [DllImport(Library)] static extern IntPtr affect_engine_take_recording(Handle engine);
    }
}

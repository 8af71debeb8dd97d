using System;
using System.Collections.Concurrent;
using UnityEngine;

namespace Affectd.Engine
{
    /// <summary>Steers the game's controls by one player's body, with no daemon.</summary>
    [AddComponentMenu("affectd/Affect Player")]
    [DefaultExecutionOrder(-100)]
    public sealed class AffectPlayer : MonoBehaviour
    {
        const int PacketsKept = 16;

        [Serializable]
        public struct Control
        {
            public string name;
            public float low, high;
            [Tooltip("What moving it from low to high does to the player's tension.")]
            public Direction tension;
        }

        public Control[] controls = { new Control { name = "fog", high = 1, tension = Direction.Rises } };
        public string goal = "tension hold 0.66";
        [Tooltip("Learn, from small random moves, what each control does to this player.")]
        public bool learn;
        [Tooltip("The key in PlayerPrefs that keeps what was learned. Give each player their own.")]
        public string saveAs = "";

        readonly ConcurrentQueue<byte[]> packets = new ConcurrentQueue<byte[]>();
        AffectEngine engine;

        /// <summary>For tension, samples and game inputs. Use it on the main thread.</summary>
        public AffectEngine Engine => engine ?? (engine = Create());

        /// <summary>This frame's value of a control.</summary>
        public float this[string control] => (float)Engine.Eased(control);

        /// <summary>A Bluetooth Heart Rate Measurement, from any thread.</summary>
        public void PushPacket(byte[] packet)
        {
            packets.Enqueue((byte[])packet?.Clone());
            // No frames run while the game is in the background, and old beats steer nothing.
            byte[] oldest;
            if (packets.Count > PacketsKept)
                packets.TryDequeue(out oldest);
        }

        // A mistake in the inspector is logged once, and the game goes on without that setting.
        AffectEngine Create()
        {
            var made = new AffectEngine();
            foreach (Control control in controls)
                Try(() => made.Declare(control.name, control.low, control.high, control.tension));
            Try(() => made.Goal(goal));
            made.Set("seed", new System.Random().Next());
            made.Learn(learn);
            if (saveAs != "" && PlayerPrefs.HasKey(saveAs))
                Try(() => made.Restore(PlayerPrefs.GetString(saveAs)));
            return made;
        }

        static void Try(Action setUp)
        {
            try { setUp(); }
            catch (ArgumentException error) { Debug.LogWarning($"affectd: {error.Message}"); }
        }

        void Update()
        {
            Engine.Hold(Time.timeScale == 0);
            byte[] packet;
            while (packets.TryDequeue(out packet))
                Engine.PushPacket(packet);
            Engine.Update(Time.unscaledDeltaTime);
        }

        void OnDisable()
        {
            if (engine != null && learn && saveAs != "")
                PlayerPrefs.SetString(saveAs, engine.Save());
        }

        void OnDestroy()
        {
            engine?.Dispose();
            engine = null;
        }
    }
}

using System.Collections.Generic;

namespace Affectd
{
    public enum Axis { Distance, Height, Coherence }

    /// <summary>The daemon's state, or Disconnected while the controls ease home.</summary>
    public enum State { Disconnected, Warming, Adapting, Holding, Fixed, Offline }

    /// <summary>The camera and the other controls to show in one frame.</summary>
    public struct CameraState
    {
        public float Distance, Height, Coherence;

        /// <summary>The share of the way to its place that a following camera moves this frame.</summary>
        public float Blend;

        public State State;

        /// <summary>The newest message, with reason, session and the rest; null if disconnected.</summary>
        public Message Message;

        /// <summary>Every control by name, eased like the camera. The next Update changes it.</summary>
        public IReadOnlyDictionary<string, double> Controls;

        /// <summary>From 0 to 1. Null without a sound signal, or unless the station publishes estimates.</summary>
        public float? Tension;

        /// <summary>One control, or the fallback if neither game nor daemon has named it.</summary>
        public float Control(string name, float fallback = 0) =>
            Controls != null && Controls.TryGetValue(name, out double value) ? (float)value : fallback;
    }
}

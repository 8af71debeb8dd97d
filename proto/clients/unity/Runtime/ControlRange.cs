using Fields = System.Collections.Generic.Dictionary<string, object>;

namespace Affectd
{
    /// <summary>What raising a control does to the player's tension.</summary>
    public enum Tension { Unknown, Rises, Falls }

    /// <summary>A control that the game declares. Whatever is null is left to the daemon.</summary>
    public sealed class ControlRange
    {
        public readonly string Name;
        public double? Low, High, Home, Min, Max, Speed;
        public Tension? Tension;

        public ControlRange(string name, double? low = null, double? high = null, Tension? tension = null)
        {
            Name = name;
            Low = low;
            High = high;
            Tension = tension;
        }

        /// <summary>Where it is shown until the daemon has answered; NaN to leave it as it is.</summary>
        internal double FirstHome =>
            Home ?? (Low + High) / 2 ??
            (System.Array.IndexOf(CameraFeed.Axes, Name) < 0 ? ((Low ?? 0) + (High ?? 1)) / 2 : double.NaN);

        internal Fields Fields => new Fields
        {
            ["low"] = Low, ["high"] = High, ["home"] = Home, ["min"] = Min, ["max"] = Max,
            ["speed"] = Speed, ["tension"] = Tension?.ToString().ToLowerInvariant(),
        };
    }
}

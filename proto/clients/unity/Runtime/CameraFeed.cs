using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Values = System.Collections.Generic.Dictionary<string, double>;

namespace Affectd
{
    /// <summary>The newest camera message, and the eased camera that a game shows.</summary>
    sealed class CameraFeed
    {
        public static readonly string[] Axes = { "distance", "height", "coherence" };
        static readonly string[] States = { null, "warming", "adapting", "holding", "fixed", "offline" };
        const int ControlsMost = 64;
        const double HomeEaseSeconds = 1;
        // After a silence the camera may be far from the daemon's, so it rejoins gently.
        const double RejoinSeconds = 2, RejoinEaseSeconds = 0.5;

        sealed class News
        {
            public double Heard = double.NegativeInfinity, Smoothing;
            public float? Tension;
            public Values Target;
            public State State;
            public Message Message;
        }

        readonly string station;
        readonly Values home = new Values { ["distance"] = 4.25, ["height"] = 10.5, ["coherence"] = 0.18 };
        readonly Values shown = new Values();
        volatile News newest = new News();
        double liveSeconds;

        public CameraFeed(string host, int port, string station)
        {
            this.station = station;
            Link = new Link(host, port, Link.Sub, Serve);
        }

        public Link Link { get; }

        public void SetHome(string name, double value)
        {
            lock (home)
                if (IsUsable(value) && (home.Count < ControlsMost || home.ContainsKey(name)))
                    home[name] = value;
        }

        public CameraState Update(double seconds)
        {
            seconds = seconds > 0 ? seconds : 0;
            News news = newest;
            bool live = Link.Now - news.Heard < Link.SilenceSeconds;
            double smoothing, ease;
            lock (home)
            {
                smoothing = live ? news.Smoothing : SmoothingOf(home["coherence"]);
                ease = liveSeconds >= RejoinSeconds ? smoothing : Math.Max(smoothing, RejoinEaseSeconds);
                double share = Blend(seconds, live ? ease : HomeEaseSeconds);
                foreach (var control in home)
                {
                    double before = shown.TryGetValue(control.Key, out double was) ? was : control.Value;
                    double target = live && news.Target.TryGetValue(control.Key, out double sent) ? sent : control.Value;
                    shown[control.Key] = before + (target - before) * share;
                }
            }
            liveSeconds = live ? liveSeconds + seconds : 0;
            return new CameraState
            {
                Distance = (float)shown["distance"],
                Height = (float)shown["height"],
                Coherence = (float)shown["coherence"],
                Blend = (float)Blend(seconds, smoothing),
                State = live ? news.State : State.Disconnected,
                Message = live ? news.Message : null,
                Controls = shown,
                Tension = live ? news.Tension : null,
            };
        }

        static bool IsUsable(double value) => Math.Abs(value) < float.MaxValue;

        static double Blend(double seconds, double timeConstant) =>
            timeConstant > 0 ? 1 - Math.Exp(-seconds / timeConstant) : 1;

        static double SmoothingOf(double coherence) =>
            coherence > 0 ? -0.2 / Math.Log(Math.Min(coherence, 0.99)) : 0;

        static News Understand(Message message)
        {
            int state = Array.IndexOf(States, message.Text("state"));
            Values target = Axes.ToDictionary(axis => axis, message.Number);
            if (message.Find("controls") is Dictionary<string, object> controls)
                foreach (var control in controls)
                    if (control.Value is double value && IsUsable(value))
                        target[control.Key] = value;
            return new News
            {
                Heard = Link.Now,
                Smoothing = message.Number("smoothing"),
                Tension = (float?)(message.Find("estimates.tension") as double?),
                Target = target,
                State = state > 0 ? (State)state : State.Holding,
                Message = message,
            };
        }

        void Serve()
        {
            byte[] topic = Encoding.UTF8.GetBytes($"camera/{station} ");
            for (double heard = Link.Now; Link.Now - heard < Link.SilenceSeconds;)
            {
                byte[] payload = Link.Receive();
                if (!Link.StartsWith(payload, topic))
                    continue;
                News news = Understand(Json.Parse(payload, topic.Length));
                if (!IsUsable(news.Smoothing) || !news.Target.Values.All(IsUsable))
                    continue;
                lock (home)
                    foreach (var control in news.Target)
                        if (!home.ContainsKey(control.Key))
                            SetHome(control.Key, control.Value);
                newest = news;
                heard = news.Heard;
                Link.SetConnected();
            }
            throw new IOException($"no camera messages for station '{station}'");
        }
    }
}

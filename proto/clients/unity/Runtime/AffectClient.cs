using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;
using Fields = System.Collections.Generic.Dictionary<string, object>;

namespace Affectd
{
    /// <summary>
    /// A game's client for affectd. It connects in the background and stays connected; only Close
    /// ever waits. A request is stamped with the time of the call, and its task never faults: look
    /// at the reply's Ok.
    /// </summary>
    public sealed class AffectClient : IDisposable
    {
        const double ShownEverySeconds = 0.25;
        // Changed inputs are sent soon, and all are repeated so that the daemon knows that they still hold.
        const double InputsEverySeconds = 0.1, InputsAgainSeconds = 1;
        // They are no use late, so inputs and samples do not join a longer queue than this.
        const int BehindMost = 16;

        readonly CameraFeed feed;
        readonly RequestQueue requests;
        Fields inputs = new Fields();
        bool inputsChanged;
        double shownTime = double.NegativeInfinity, inputsTime = double.NegativeInfinity;

        public AffectClient(string host = "127.0.0.1", string station = "p1", string token = null,
            int cameraPort = 7420, int gamePort = 7421)
        {
            feed = new CameraFeed(host, cameraPort, station);
            requests = new RequestQueue(host, gamePort, station, token, feed);
            feed.Link.Start();
            requests.Link.Start();
        }

        /// <summary>Raised within Update, in words, for each request that failed.</summary>
        public event Action<string> Refused;

        /// <summary>Raised within Update for each warning in a reply, such as of a misspelt field.</summary>
        public event Action<string> Warned;

        /// <summary>Why the client is not connected; null when it is.</summary>
        public string Problem => requests.Link.Problem ?? feed.Link.Problem;

        public int Queued => requests.Count;

        /// <summary>The camera and controls to show, this many seconds after the previous frame.</summary>
        public CameraState Update(double seconds)
        {
            while (requests.Refusals.TryDequeue(out string refusal))
                Refused?.Invoke(refusal);
            while (requests.Warnings.TryDequeue(out string warning))
                Warned?.Invoke(warning);
            SendInputs(inputsChanged ? InputsEverySeconds : InputsAgainSeconds);
            return feed.Update(seconds);
        }

        /// <summary>Waits for queued requests. Returns how many were never acknowledged.</summary>
        public int Close(double seconds = 1)
        {
            feed.Link.Close();
            if (inputsChanged)
                SendInputs(0);
            return requests.Close(seconds);
        }

        public void Dispose() => Close();

        public Task<Message> Request(string op, Fields fields = null) => requests.Add(op, fields);

        public Task<Message> Clock() => Request("clock");

        public Task<Message> Stations() => Request("stations");

        public Task<Message> Event(string name, double? value = null, IDictionary data = null) =>
            Given("event", new Fields { ["name"] = name, ["value"] = value, ["data"] = data });

        public Task<Message> TrialStart(string name = null, string condition = null, IDictionary data = null) =>
            Given("trial_start", new Fields { ["name"] = name, ["condition"] = condition, ["data"] = data });

        public Task<Message> TrialEnd(string spoiled = null, IDictionary data = null) =>
            Given("trial_end", new Fields { ["spoiled"] = spoiled, ["data"] = data });

        /// <summary>
        /// The choice is first, second, both or neither. Trials are names or numbers; the default
        /// is the newest two.
        /// </summary>
        public Task<Message> Answer(string question, string choice, object first = null, object second = null) =>
            Given("answer", new Fields
            {
                ["question"] = question, ["choice"] = choice, ["first"] = first, ["second"] = second,
            });

        public Task<Message> Rate(string question, double rating, object trial = null) =>
            Given("answer", new Fields { ["question"] = question, ["rating"] = rating, ["trial"] = trial });

        public Task<Message> Goal(string goal) => Request("goal", new Fields { ["goal"] = goal });

        /// <summary>Replaces the station's controls. They are sent again on every connection.</summary>
        public Task<Message> DeclareControls(params ControlRange[] controls)
        {
            var declared = new Fields();
            foreach (ControlRange control in controls)
            {
                feed.SetHome(control.Name, control.FirstHome);
                declared[control.Name] = WithoutNulls(control.Fields);
            }
            return Request("controls", new Fields { ["controls"] = declared });
        }

        /// <summary>The game's own scale for one control. It is sent again on every connection.</summary>
        public Task<Message> Range(string control, double? low = null, double? high = null,
            double? home = null, double? min = null, double? max = null)
        {
            feed.SetHome(control, home ?? double.NaN);
            var range = new ControlRange(control, low, high) { Home = home, Min = min, Max = max };
            return Request("ranges", new Fields { [control] = WithoutNulls(range.Fields) });
        }

        public Task<Message> Range(Axis axis, double? low = null, double? high = null,
            double? home = null, double? min = null, double? max = null) =>
            Range(CameraFeed.Axes[(int)axis], low, high, home, min, max);

        /// <summary>
        /// A number from the game, which models know as game_NAME. Call it as often as you like, on
        /// Update's thread. Update sends it, and it holds until it is replaced or withdrawn with NaN.
        /// </summary>
        public void Input(string name, double value)
        {
            object given = NumberOrNull(value);
            inputs.TryGetValue(name, out object before);
            if (Equals(before, given))
                return;
            inputs[name] = given;
            inputsChanged = true;
        }

        /// <summary>
        /// For a station with driver = client: any of rr (ms), hr, bvp, sc, emg_smile and emg_frown,
        /// each with a value or NaN for every time. Times are seconds on any steady clock, and the
        /// last one is now. A batch that cannot go out at once is dropped.
        /// </summary>
        public void Samples(double[] times, params (string Name, double[] Values)[] signals)
        {
            var columns = new Fields { ["time"] = times };
            foreach (var signal in signals)
                columns[signal.Name] = signal.Values.Select(NumberOrNull).ToArray();
            SendSamples(columns);
        }

        /// <summary>Instead of Samples: a Bluetooth Heart Rate Measurement that has just arrived.</summary>
        public void HeartPacket(byte[] packet) => SendSamples(new Fields
        {
            ["time"] = new[] { Link.Now },
            ["packet"] = new[] { string.Concat(packet.Select(each => each.ToString("x2"))) },
        });

        public Task<Message> Fix(double distance, double height, double coherence) =>
            Request("fixed", new Fields { ["camera"] = Camera(distance, height, coherence) });

        /// <summary>Stops adapting. A control that is left out stays where it is.</summary>
        public Task<Message> Fix(IReadOnlyDictionary<string, double> controls) =>
            Request("fixed", new Fields { ["camera"] = Boxed(controls) });

        /// <summary>Undoes Fix.</summary>
        public Task<Message> Adapt() => Request("fixed", new Fields { ["camera"] = null });

        public Task<Message> Hold(bool hold) => Request("hold", new Fields { ["hold"] = hold });

        /// <summary>Holds, and stores the event pause or resume.</summary>
        public Task<Message> Pause(bool paused) =>
            Request("hold", new Fields { ["hold"] = paused, ["pause"] = true });

        /// <summary>What the player saw. Call it every frame: four a second are sent.</summary>
        public void Shown(double distance, double height, double coherence)
        {
            if (ShownIsDue())
                Request("shown", Camera(distance, height, coherence));
        }

        public void Shown(IReadOnlyDictionary<string, double> controls)
        {
            if (ShownIsDue())
                Request("shown", Boxed(controls));
        }

        public Task<Message> SimArousal(double offset) =>
            Request("sim_arousal", new Fields { ["offset"] = offset });

        public Task<Message> StudyStep() => Request("study_step");

        public Task<Message> StudyBegin(string step, bool timed = false) =>
            Request("study_begin", new Fields { ["step"] = step, ["timed"] = timed });

        public Task<Message> StudyDone(string step, string spoiled = null, IDictionary data = null) =>
            Given("study_done", new Fields { ["step"] = step, ["spoiled"] = spoiled, ["data"] = data });

        public Task<Message> StudyAnswer(string step, string choice) =>
            Request("study_done", new Fields { ["step"] = step, ["choice"] = choice });

        /// <summary>The player's arousal and valence. Without face EMG, valence_is_proxy is true.</summary>
        public Task<Message> Affect() => Request("affect");

        public Task<Message> Membership() => Request("membership");

        public Task<Message> Predict(string eventName) =>
            Request("predict", new Fields { ["event"] = eventName });

        /// <summary>The player's own rating of the last seconds, from -1 to 1.</summary>
        public Task<Message> Calibrate(double? arousal = null, double? valence = null, double? seconds = null) =>
            Given("calibrate", new Fields { ["arousal"] = arousal, ["valence"] = valence, ["seconds"] = seconds });

        Task<Message> Given(string op, Fields fields) => Request(op, WithoutNulls(fields));

        static Fields WithoutNulls(Fields fields) =>
            fields.Where(field => field.Value != null).ToDictionary(field => field.Key, field => field.Value);

        void SendInputs(double spacingSeconds)
        {
            if (inputs.Count == 0 || Link.Now - inputsTime < spacingSeconds || Queued >= BehindMost)
                return;
            inputsTime = Link.Now;
            inputsChanged = false;
            Request("input", new Fields { ["values"] = inputs });
            inputs = WithoutNulls(inputs);
        }

        void SendSamples(Fields columns)
        {
            if (requests.Link.Problem == null && Queued < BehindMost)
                Request("samples", columns);
        }

        static object NumberOrNull(double value) => Math.Abs(value) <= double.MaxValue ? (object)value : null;

        bool ShownIsDue()
        {
            bool due = Link.Now - shownTime >= ShownEverySeconds;
            shownTime = due ? Link.Now : shownTime;
            return due;
        }

        static Fields Boxed(IReadOnlyDictionary<string, double> values) =>
            values.ToDictionary(each => each.Key, each => (object)each.Value);

        static Fields Camera(double distance, double height, double coherence) =>
            new Fields { ["distance"] = distance, ["height"] = height, ["coherence"] = coherence };
    }
}

using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net;
using System.Threading;
using System.Threading.Tasks;
using Fields = System.Collections.Generic.Dictionary<string, object>;

namespace Affectd
{
    /// <summary>Requests, sent in order and resent until the daemon has answered each.</summary>
    sealed class RequestQueue
    {
        const int QueueMost = 10000, RequestMostBytes = 60000, RefusalsMost = 100;
        const int FirstClockReadings = 5, ResendMilliseconds = 100;
        const double HeartbeatSeconds = 1, ClockDrift = 1e-4;
        // A daemon that has just started has no session until its sensor's first sample.
        const double SessionGraceSeconds = 5;
        // These leave half of the queue to requests that must not be lost.
        static readonly string[] Expendable =
            { "clock", "stations", "shown", "input", "study_step", "affect", "membership", "predict" };

        sealed class Request
        {
            public string Op;
            public Fields Body;
            public readonly double Called = Link.Now;
            public readonly TaskCompletionSource<Message> Reply =
                new TaskCompletionSource<Message>(TaskCreationOptions.RunContinuationsAsynchronously);
        }

        readonly string station, token;
        readonly string client = Guid.NewGuid().ToString("N");
        readonly CameraFeed feed;
        readonly Queue<Request> queue = new Queue<Request>();
        readonly Fields ranges = new Fields();
        bool declared;
        int tag;
        double offset, offsetError, offsetTime, heartbeatTime;

        public RequestQueue(string host, int port, string station, string token, CameraFeed feed)
        {
            this.station = station;
            this.token = token;
            this.feed = feed;
            Link = new Link(host, port, Link.Req, Serve);
        }

        public Link Link { get; }
        public ConcurrentQueue<string> Refusals { get; } = new ConcurrentQueue<string>();
        public ConcurrentQueue<string> Warnings { get; } = new ConcurrentQueue<string>();

        public int Count
        {
            get { lock (queue) return queue.Count; }
        }

        public Task<Message> Add(string op, Fields fields)
        {
            var request = new Request { Op = op };
            Message refusal;
            try
            {
                // Through JSON and back, so that the caller may go on changing what it passed.
                byte[] text = Json.Write(Body(op, fields));
                if (text.Length > RequestMostBytes)
                    throw new ArgumentException($"the request is over {RequestMostBytes} bytes");
                request.Body = Json.Parse(text, 0).Fields;
                refusal = Append(request);
            }
            catch (ArgumentException error)
            {
                refusal = Message.Refusal("bad_request", error.Message);
            }
            if (refusal != null)
                Finish(request, refusal);
            return request.Reply.Task;
        }

        public int Close(double seconds)
        {
            double deadline = Link.Now + seconds;
            lock (queue)
            {
                while (queue.Count > 0 && Link.Now < deadline)
                    WaitUntil(deadline);
                Link.Close();
                int unsent = queue.Count;
                while (queue.Count > 0)
                    queue.Dequeue().Reply.SetResult(Closed());
                Monitor.PulseAll(queue);
                return unsent;
            }
        }

        static Message Closed() => Message.Refusal("closed", "the client was closed");

        void WaitUntil(double time) =>
            Monitor.Wait(queue, TimeSpan.FromSeconds(Math.Max(0, Math.Min(time - Link.Now, 60))));

        Message Append(Request request)
        {
            lock (queue)
            {
                if (Link.IsClosing)
                    return Closed();
                if (queue.Count >= (Expendable.Contains(request.Op) ? QueueMost / 2 : QueueMost))
                    return Message.Refusal("queue_full", "too many requests are waiting for the daemon");
                queue.Enqueue(request);
                Monitor.PulseAll(queue);
                return null;
            }
        }

        void Finish(Request request, Message reply)
        {
            if (!reply.Ok && request.Op != "shown" && Refusals.Count < RefusalsMost)
                Refusals.Enqueue($"{request.Op}: {reply.ErrorMessage}");
            if (reply.Find("warnings") is List<object> warnings && Warnings.Count < RefusalsMost)
                warnings.ForEach(warning => Warnings.Enqueue($"{request.Op}: {warning}"));
            request.Reply.SetResult(reply);
        }

        Fields Body(string op, Fields fields)
        {
            var body = new Fields(fields ?? new Fields())
            {
                ["v"] = 1,
                ["id"] = Guid.NewGuid().ToString("N"),
                ["op"] = op,
                ["station"] = station,
                ["client"] = client,
            };
            if (!string.IsNullOrEmpty(token))
                body["token"] = token;
            return body;
        }

        Message Exchange(Fields body)
        {
            byte[] mark = BitConverter.GetBytes(IPAddress.HostToNetworkOrder(++tag | int.MinValue));
            Link.Send(mark.Concat(Json.Write(body)).ToArray());
            byte[] payload;
            do
                payload = Link.Receive();
            while (!Link.StartsWith(payload, mark));
            Message reply = Json.Parse(payload, mark.Length);
            if (!reply.Ok && reply.ErrorCode == null)
                throw Unusable(reply);
            return reply;
        }

        static IOException Unusable(Message reply) =>
            new IOException(reply.ErrorMessage ?? "the reply is not affectd's");

        void ReadClock()
        {
            double sent = Link.Now;
            Message reply = Exchange(Body("clock", null));
            double now = heartbeatTime = Link.Now, error = (now - sent) / 2;
            if (double.IsNaN(reply.Number("clock")))
                throw Unusable(reply);
            if (error > offsetError + (now - offsetTime) * ClockDrift)
                return;
            offset = reply.Number("clock") - (now - error);
            offsetError = error;
            offsetTime = now;
        }

        // Notes each control's home, and what to send on the next connection.
        void AdoptRanges(Fields body, Message reply)
        {
            bool declares = body.ContainsKey("controls");
            if (!(reply.Find(declares || declared ? "controls" : "ranges") is Fields found))
                return;
            if (declares)
            {
                declared = true;
                ranges.Clear();
                body = found;
            }
            foreach (var control in found.Where(each => each.Value is Fields))
            {
                var range = new Fields((Fields)control.Value);
                feed.SetHome(control.Key, new Message(range).Number("home"));
                if (body.ContainsKey(control.Key))
                    ranges[control.Key] = range;
            }
        }

        void Introduce()
        {
            offsetError = double.PositiveInfinity;
            for (int i = 0; i < FirstClockReadings; i++)
                ReadClock();
            Message reply = Exchange(declared
                ? Body("controls", new Fields { ["controls"] = ranges })
                : Body("ranges", ranges));
            if (reply.ErrorCode == "unknown_station" || reply.ErrorCode == "busy")
                throw Unusable(reply);
            AdoptRanges(new Fields(), reply);
        }

        void Deliver(Request request, bool patient)
        {
            var body = new Fields(request.Body);
            if (!body.ContainsKey("at"))
                body["at"] = request.Called + offset;
            Message reply = Exchange(body);
            if (reply.ErrorCode == "busy" || (patient && reply.ErrorCode == "not_recording"))
            {
                Link.Sleep(ResendMilliseconds);
                return;
            }
            if (request.Op == "ranges" || request.Op == "controls")
                AdoptRanges(body, reply);
            lock (queue)
            {
                if (!Link.IsClosing)
                    Finish(queue.Dequeue(), reply);
                Monitor.PulseAll(queue);
            }
        }

        void Serve()
        {
            Introduce();
            Link.SetConnected();
            double patientUntil = Link.Now + SessionGraceSeconds;
            while (!Link.IsClosing)
            {
                Request request;
                lock (queue)
                {
                    if (queue.Count == 0)
                        WaitUntil(heartbeatTime + HeartbeatSeconds);
                    request = queue.Count > 0 ? queue.Peek() : null;
                }
                if (Link.Now - heartbeatTime >= HeartbeatSeconds)
                    ReadClock();
                if (request != null)
                    Deliver(request, Link.Now < patientUntil);
            }
        }
    }
}

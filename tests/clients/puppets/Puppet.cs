using System;
using System.Globalization;
using System.IO;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Affectd;
using Fields = System.Collections.Generic.Dictionary<string, object>;
using Values = System.Collections.Generic.Dictionary<string, double>;

/// <summary>A game that does as tests/clients/games.py tells it, through the C# client.</summary>
static class Puppet
{
    static AffectClient client;
    static double frameSeconds = 1 / 60.0;

    static void Say(Fields fields) => Console.WriteLine(Encoding.UTF8.GetString(Json.Write(fields)));

    static async void Tell(params Task<Message>[] requests)
    {
        foreach (Message reply in await Task.WhenAll(requests))
            Say(new Fields { ["reply"] = reply.Fields });
    }

    static void EveryRequest(string text)
    {
        Tell(
            client.Clock(),
            client.Stations(),
            client.Event(text, 2.5, new Fields { [text] = new object[] { 1, true, null, text } }),
            client.TrialStart("a", "near", new Fields { ["level"] = 1 }),
            client.TrialEnd(),
            client.TrialStart("b"),
            client.TrialEnd(null, new Fields { ["score"] = 7 }),
            client.Answer("fun", "second", "a", "b"),
            client.Rate("fear", 4, "a"),
            client.Goal("fun max"),
            client.Fix(3, 7, 0.2),
            client.Adapt(),
            client.Hold(true),
            client.Pause(false),
            client.SimArousal(0.5),
            client.StudyStep(),
            client.Affect(),
            client.Membership(),
            client.Predict("hit"),
            client.Calibrate(0.5, seconds: 10));
        client.Shown(3, 7, 0.2);
        client.Shown(4, 8, 0.3);
    }

    static void Obey(string verb, string text)
    {
        double.TryParse(text, NumberStyles.Float, CultureInfo.InvariantCulture, out double number);
        switch (verb)
        {
            case "event": Tell(client.Event(text)); break;
            case "burst":
                for (int i = 0; i < number; i++)
                    client.Event("burst", i);
                break;
            case "every": EveryRequest(text); break;
            case "unfit":
                var large = new Fields { ["text"] = new string('x', 70000) };
                Tell(client.Event("large", null, large), client.Fix(double.NaN, 7, 0.2));
                break;
            case "range": Tell(client.Range(Axis.Distance, 20, 60, number)); break;
            case "fix": Tell(client.Fix(number, 7, 0.2)); break;
            case "declare":
                Tell(client.DeclareControls(new ControlRange("height"), new ControlRange("fog", 10, 40, Tension.Rises)));
                break;
            case "named":
                Tell(client.Range("fog", 10, 50, 20), client.Fix(new Values { ["fog"] = 45 }),
                    client.Request("event", new Fields { ["name"] = "hit", ["vaule"] = 3 }));
                break;
            case "fog": client.Shown(new Values { ["fog"] = number }); break;
            case "input":
                client.Input("health", number < 0 ? double.NaN : number);
                client.Input("deaths", 2);
                break;
            case "samples":
                client.Samples(new[] { 1.0, 2 }, ("bvp", new[] { 0.5, double.NaN }), ("sc", new[] { 4, 4.25 }));
                break;
            case "packet": client.HeartPacket(new byte[] { 0x16, 0x4D, 0x0A, 0x03 }); break;
            case "pause": Tell(client.TrialStart(), client.Pause(true)); break;
            case "step": Tell(client.StudyStep()); break;
            case "begin": Tell(client.StudyBegin(text)); break;
            case "done": Tell(client.StudyDone(text, null, new Fields { ["score"] = 7 })); break;
            case "choose": Tell(client.StudyAnswer(text, "both")); break;
            case "freeze": frameSeconds = 0; break;
            case "second":
                for (int i = 0; i < number; i++)
                    client.Update(1 / number);
                break;
            case "quit":
                Say(new Fields { ["unsent"] = client.Close(number) });
                Environment.Exit(0);
                break;
        }
    }

    static void Main()
    {
        // Where 2.5 is written 2,5.
        CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        string[] part = Environment.GetEnvironmentVariable("PUPPET").Split(',');
        client = new AffectClient(part[0], part[1], part[2], int.Parse(part[3]), int.Parse(part[4]));
        for (int obeyed = 0; ; Thread.Sleep(1000 / 60))
        {
            string path = Path.Combine(part[5], obeyed.ToString());
            if (File.Exists(path))
            {
                string[] order = File.ReadAllText(path).Split(new[] { ' ' }, 2);
                Obey(order[0], order[1]);
                obeyed++;
            }
            CameraState camera = client.Update(frameSeconds);
            Say(new Fields
            {
                ["obeyed"] = obeyed,
                ["fog"] = camera.Controls.ContainsKey("fog") ? camera.Control("fog") : (float?)null,
                ["tension"] = camera.Tension,
                ["state"] = camera.State.ToString().ToLowerInvariant(),
                ["distance"] = camera.Distance,
                ["blend"] = camera.Blend,
                ["seq"] = camera.Message?.Find("seq"),
                ["problem"] = client.Problem ?? "",
                ["queued"] = client.Queued,
            });
        }
    }
}

// Drives the component and the README's script as Unity would, and prints what a player would see.
using System;
using System.Reflection;
using Affectd.Engine;
using UnityEngine;

static class UnityScene
{
    static void Send(object script, string message) =>
        script.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(script, null);

    static void Play(Weather weather, byte bpm, int seconds, string label)
    {
        for (int frame = 0; frame < 60 * seconds; frame++)
        {
            if (frame % 60 == 0)
                weather.OnHeartRate(new byte[] { 0, bpm });
            Send(weather.player, "Update");
            Send(weather, "Update");
        }
        Console.WriteLine($"{label} {RenderSettings.fogDensity}");
    }

    static void Main()
    {
        var weather = new Weather { player = new AffectPlayer { goal = "tension hodl 0.7" } };
        weather.OnHeartRate(null);
        Play(weather, 70, 60, "calm");
        Time.timeScale = 0;
        Play(weather, 90, 20, "paused");
        Time.timeScale = 1;
        Play(weather, 90, 20, "tense");
        Send(weather.player, "OnDestroy");

        weather.player = new AffectPlayer { learn = true, saveAs = "first" };
        Play(weather, 70, 120, "learning");
        string learned = weather.player.Engine.Save();
        Send(weather.player, "OnDisable");
        Console.WriteLine($"restored {new AffectPlayer { saveAs = "first" }.Engine.Save() == learned}");
        Console.WriteLine($"fresh {new AffectPlayer { saveAs = "second" }.Engine.Save() == learned}");
    }
}

using System;
using System.IO;
using System.Reflection;
using System.Threading;
using Affectd;
using UnityEngine;

/// <summary>
/// Runs the README's scripts and the camera component as Unity's loop would. The game is paused
/// while the file "pause" exists, and play stops at the file "stop".
/// </summary>
static class UnityScene
{
    static void Send(object behaviour, string message) =>
        behaviour.GetType().GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(behaviour, null);

    static void Main()
    {
        string folder = Environment.GetEnvironmentVariable("ORDERS");
        var player = new Player { view = new AffectCamera { station = "p2" } };
        AffectCamera view = player.view;
        player.transform.position = new Vector3(100, 0, 200);
        view.target = player.transform;
        var follow = new AffectFollow { view = view, follow = new Unity.Cinemachine.CinemachineFollow() };
        Send(view, "OnEnable");
        Send(player, "Start");
        for (int frame = 0; !File.Exists($"{folder}/stop"); frame++)
        {
            Time.timeScale = File.Exists($"{folder}/pause") ? 0 : 1;
            if (frame % 60 == 0)
                Send(player, "OnCollisionEnter");
            Send(player, "Update");
            Send(follow, "Update");
            Send(view, "LateUpdate");
            Console.WriteLine($"scene {200 - view.transform.position.z} {view.transform.position.y} " +
                $"{follow.follow.FollowOffset.y} {RenderSettings.fogDensity}");
            Thread.Sleep(1000 / 60);
        }
        AffectClient client = view.Client;
        Send(view, "OnDisable");
        Send(view, "OnDestroy");
        if (client.Event("late").Result.ErrorCode == "closed" && !UnityEditor.EditorApplication.HasListeners)
            Console.WriteLine("cleaned up");
    }
}

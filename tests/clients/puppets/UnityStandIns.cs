// The few classes of Unity's that the components use, as its scripting reference describes them.
using System;
using System.Collections.Generic;

namespace UnityEngine
{
    public class AddComponentMenu : Attribute { public AddComponentMenu(string path) { } }
    public class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
    public class HeaderAttribute : Attribute { public HeaderAttribute(string text) { } }
    public class TooltipAttribute : Attribute { public TooltipAttribute(string text) { } }

    public class MonoBehaviour { public readonly Transform transform = new Transform(); }

    public class Transform
    {
        public Vector3 position, forward = Vector3.forward;
        public void LookAt(Transform target) => forward = (target.position - position).normalized;
    }

    public static class Time
    {
        public static float timeScale = 1;
        public static float deltaTime => timeScale / 60;
        public static float unscaledDeltaTime => 1f / 60;
    }

    public static class PlayerPrefs
    {
        static readonly Dictionary<string, string> kept = new Dictionary<string, string>();
        public static bool HasKey(string key) => kept.ContainsKey(key);
        public static string GetString(string key) => kept[key];
        public static void SetString(string key, string value) => kept[key] = value;
    }

    public static class RenderSettings { public static float fogDensity; }

    public static class Debug
    {
        public static void LogWarning(object text) => Console.WriteLine($"warning {text}");
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }

        public static Vector3 up => new Vector3(0, 1, 0);
        public static Vector3 forward => new Vector3(0, 0, 1);
        public float magnitude => (float)Math.Sqrt(Dot(this, this));
        public Vector3 normalized => this * (1 / magnitude);

        public static float Dot(Vector3 a, Vector3 b) => a.x * b.x + a.y * b.y + a.z * b.z;
        public static Vector3 Lerp(Vector3 a, Vector3 b, float t) => a + (b - a) * t;
        public static Vector3 ProjectOnPlane(Vector3 a, Vector3 normal) => a - normal * Dot(a, normal);
        public static Vector3 operator +(Vector3 a, Vector3 b) => new Vector3(a.x + b.x, a.y + b.y, a.z + b.z);
        public static Vector3 operator -(Vector3 a, Vector3 b) => a + b * -1;
        public static Vector3 operator *(Vector3 a, float k) => new Vector3(a.x * k, a.y * k, a.z * k);
    }
}

namespace UnityEditor
{
    public enum PauseState { Paused, Unpaused }

    public static class EditorApplication
    {
        public static event Action<PauseState> pauseStateChanged;
        public static bool HasListeners => pauseStateChanged != null;
    }
}

namespace Unity.Cinemachine
{
    public class CinemachineFollow { public UnityEngine.Vector3 FollowOffset; }
}

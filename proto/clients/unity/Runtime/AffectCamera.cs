#if UNITY_5_3_OR_NEWER
using UnityEngine;

namespace Affectd
{
    /// <summary>Follows a target at the distance, height and coherence that affectd chooses.</summary>
    [AddComponentMenu("affectd/Affect Camera")]
    public sealed class AffectCamera : MonoBehaviour
    {
        const double CloseSeconds = 0.5;

        [Tooltip("What to follow. Without one, the camera is left for a script to place.")]
        public Transform target;
        [Tooltip("Stay behind the target as it turns, instead of looking along the world's z.")]
        public bool turnWithTarget;

        [Header("Daemon")]
        public string host = "127.0.0.1";
        public string station = "p1";
        public string token = "";
        public int cameraPort = 7420;
        public int gamePort = 7421;

        [Header("This game's scale: low, high, home")]
        [Tooltip("Send these ranges, instead of using the daemon's.")]
        public bool ownRanges;
        public Vector3 distance = new Vector3(2.5f, 6, 4.25f);
        public Vector3 height = new Vector3(6, 15, 10.5f);

        AffectClient client;
        bool applicationPaused, editorPaused, holding, placed;
        string heldRun;

        /// <summary>For events, trials and answers. It is replaced when the component is re-enabled.</summary>
        public AffectClient Client => client ?? (client = Connect());

        /// <summary>This frame's controls and tension.</summary>
        public CameraState Current { get; private set; }

        AffectClient Connect()
        {
            var made = new AffectClient(host, station, token, cameraPort, gamePort);
            made.Refused += refusal => Debug.LogWarning($"affectd: {refusal}");
            made.Warned += warning => Debug.LogWarning($"affectd: {warning}");
            if (ownRanges)
            {
                made.Range(Axis.Distance, distance.x, distance.y, distance.z);
                made.Range(Axis.Height, height.x, height.y, height.z);
            }
            return made;
        }

        void LateUpdate()
        {
            // Scaled time, so that the camera stands still in a paused game.
            Current = Client.Update(Time.deltaTime);
            HoldIfPaused();
            if (target == null || holding)
                return;
            Vector3 ahead = turnWithTarget
                ? Vector3.ProjectOnPlane(target.forward, Vector3.up).normalized
                : Vector3.forward;
            Vector3 place = target.position - ahead * Current.Distance + Vector3.up * Current.Height;
            transform.position = Vector3.Lerp(transform.position, place, placed ? Current.Blend : 1);
            transform.LookAt(target);
            placed = true;
            Vector3 seen = transform.position - target.position;
            Client.Shown(Vector3.ProjectOnPlane(seen, Vector3.up).magnitude, seen.y, Current.Coherence);
        }

        void HoldIfPaused()
        {
            bool paused = applicationPaused || editorPaused || Time.timeScale == 0;
            // A pause ends with the session, so a new session or daemon must be told again.
            Message message = Current.Message;
            string run = paused && message != null ? $"{message.Text("run")} {message.Number("session")}" : null;
            if (paused != holding)
                Client.Pause(paused);
            else if (run != null && run != heldRun)
                Client.Pause(true);
            holding = paused;
            heldRun = run ?? heldRun;
        }

        void OnApplicationPause(bool paused)
        {
            applicationPaused = paused;
            if (client != null)
                HoldIfPaused();
        }

        // Also called when play stops, and before scripts are reloaded.
        void OnDisable()
        {
#if UNITY_EDITOR
            UnityEditor.EditorApplication.pauseStateChanged -= OnEditorPause;
#endif
            if (holding)
                client.Pause(false);
            int unsent = client?.Close(CloseSeconds) ?? 0;
            if (unsent > 0)
                Debug.LogWarning($"affectd: {unsent} requests were not delivered: {client.Problem}");
            client = null;
            holding = placed = editorPaused = false;
        }

        // A script may have asked for the client after OnDisable.
        void OnDestroy() => OnDisable();

#if UNITY_EDITOR
        void OnEnable() => UnityEditor.EditorApplication.pauseStateChanged += OnEditorPause;

        void OnEditorPause(UnityEditor.PauseState state)
        {
            editorPaused = state == UnityEditor.PauseState.Paused;
            HoldIfPaused();
        }
#endif
    }
}
#endif

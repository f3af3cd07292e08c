// Stands in for the parts of Unity's API that the editor script uses, as Unity documents them, and
// saves what the script sets. It shows that the script compiles and what it computes, no more.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;

namespace UnityEngine
{
    public class Object
    {
        public string name;
        public static void DestroyImmediate(Object unused) {}
    }
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
        public override string ToString() => $"{x:R} {y:R} {z:R}";
    }
    public struct Color
    {
        public float[] channels;
        public float this[int index] => channels[index];
    }
    public struct Color32
    {
        public byte r, g, b, a;
        public static implicit operator Color(Color32 c) =>
            new Color { channels = new[] { c.r / 255f, c.g / 255f, c.b / 255f, c.a / 255f } };
    }
    public enum TextureFormat { RGBA32 }
    public class Texture2D : Object
    {
        byte[] rgba; // the test has already decoded each PNG, bottom row first
        public Texture2D(int width, int height, TextureFormat format, bool mips, bool linear) {}
        public void LoadImage(byte[] file) { rgba = file; }
        public Color32[] GetPixels32() => Enumerable.Range(0, rgba.Length / 4).Select(i => new Color32
            { r = rgba[4 * i], g = rgba[4 * i + 1], b = rgba[4 * i + 2], a = rgba[4 * i + 3] }).ToArray();
    }
    public class TerrainLayer : Object { public Texture2D diffuseTexture; }
    public class TerrainData : Object
    {
        public int heightmapResolution, alphamapResolution, baseMapResolution, detailResolution;
        public void SetDetailResolution(int cells, int cellsPerPatch)
        {
            if (detailResolution != 0)
                throw new InvalidOperationException("This clears the details that were painted.");
            detailResolution = cells / cellsPerPatch * cellsPerPatch;
        }
        public Vector3 size;
        public TerrainLayer[] terrainLayers;
        public void SetHeights(int x, int y, float[,] heights) => Save("heights", heights);
        public void SetAlphamaps(int x, int y, float[,,] weights) => Save("weights", weights);
        public void SetHoles(int x, int y, bool[,] ground) => Save("ground", ground);
        void Save(string part, Array values)
        {
            var bytes = new byte[Buffer.ByteLength(values)];
            Buffer.BlockCopy(values, 0, bytes, 0, bytes.Length);
            File.WriteAllBytes(name + "." + part, bytes);
        }
    }
    public class Transform : Object { public Vector3 position; }
    public class GameObject : Object
    {
        public object component;
        public T GetComponent<T>() => (T)component;
        public void SetActive(bool active) => Terrain.activeTerrains =
            Terrain.activeTerrains.Where(each => active || each != component).ToArray();
    }
    public class Terrain
    {
        public static Terrain[] activeTerrains = {};
        public TerrainData terrainData;
        public Transform transform = new Transform();
        public GameObject gameObject => new GameObject { component = this };
        public bool allowAutoConnect;
        public static GameObject CreateTerrainGameObject(TerrainData data)
        {
            activeTerrains = activeTerrains.Append(new Terrain { terrainData = data }).ToArray();
            return new GameObject { component = activeTerrains.Last() };
        }
    }
    public static class Debug { public static void Log(object unused) {} }
    public static class Application
    {
        public static bool isBatchMode = true;
        public static string dataPath = Path.GetFullPath("Assets");
    }
}

namespace UnityEditor
{
    using Object = UnityEngine.Object;

    public class MenuItem : Attribute { public MenuItem(string path) {} }
    public static class AssetDatabase
    {
        static readonly Dictionary<string, Object> assets = new Dictionary<string, Object>();
        public static bool IsValidFolder(string path) => Directory.Exists(path);
        public static void CreateFolder(string parent, string name) =>
            Directory.CreateDirectory(parent + "/" + name);
        public static T LoadAssetAtPath<T>(string path) where T : Object =>
            assets.ContainsKey(path) ? (T)assets[path] : null;
        public static void CreateAsset(Object asset, string path) => assets.Add(asset.name = path, asset);
        public static string GetAssetPath(Object asset) => asset.name;
        public static void SaveAssets() {}
    }
    public static class EditorUtility
    {
        public static bool DisplayDialog(string title, string text, string yes, string no) => true;
        public static void SetDirty(Object unused) {}
    }
    public static class Undo
    {
        public static void RegisterCreatedObjectUndo(Object unused, string name) {}
        public static void RecordObject(Object unused, string name) {}
    }

    // Starts with a terrain of each asset that is named, chooses every menu item twice, and lists
    // the terrains in the scene.
    static class Editor
    {
        static void Main(string[] assets)
        {
            foreach (string asset in assets)
                UnityEngine.Terrain.CreateTerrainGameObject(new UnityEngine.TerrainData { name = asset });
            var items = Assembly.GetExecutingAssembly().GetTypes().SelectMany(type => type.GetMethods())
                .Where(method => method.IsDefined(typeof(MenuItem)));
            foreach (MethodInfo item in items.Concat(items))
                item.Invoke(null, null);
            foreach (var each in UnityEngine.Terrain.activeTerrains)
                Console.WriteLine($"{each.terrainData.name} {each.transform.position} {each.terrainData.size} "
                    + each.terrainData.detailResolution);
        }
    }
}

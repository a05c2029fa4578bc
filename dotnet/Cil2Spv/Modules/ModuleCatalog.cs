using System.Buffers.Binary;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Text;
using Cil2Spv.Native;

namespace Cil2Spv.Modules;

/// <summary>
/// The modules that one assembly carries, by key: those in its resource, or else the files in the folder beside it.
/// docs/module-format.md gives the resource's layout.
/// </summary>
internal sealed unsafe class ModuleCatalog
{
    private const string ResourceName = "Cil2Spv.Modules";
    private const int HeaderSize = 16, EntrySize = 16;

    // A search looks into every assembly, and must not keep one from being unloaded.
    private static readonly ConditionalWeakTable<Assembly, ModuleCatalog> Catalogs = [];

    private readonly Assembly assembly;
    private readonly Dictionary<string, List<Entry>> entries = [];

    private ModuleCatalog(Assembly assembly)
    {
        this.assembly = assembly;
        if (assembly.IsDynamic)
        {
            return;
        }

        // The stream is a view of the assembly's image, which stays mapped.
        using var resource = (UnmanagedMemoryStream?)assembly.GetManifestResourceStream(ResourceName);
        if (resource is { Length: > 0 })
        {
            ReadResource(resource.PositionPointer, (int)resource.Length);
        }
        else
        {
            ReadFolder();
        }
    }

    public bool IsEmpty => entries.Count == 0;

    public static ModuleCatalog Of(Assembly assembly)
    {
        lock (Catalogs)
        {
            if (!Catalogs.TryGetValue(assembly, out ModuleCatalog? catalog))
            {
                Catalogs.Add(assembly, catalog = new ModuleCatalog(assembly));
            }

            return catalog;
        }
    }

    public List<KernelModule> Find(string key)
    {
        List<KernelModule> modules = [];
        if (entries.TryGetValue(key, out List<Entry>? found))
        {
            lock (found)
            {
                foreach (Entry entry in found)
                {
                    modules.Add(entry.Module ??= KernelModule.Load(entry.Bytes, entry.Size, assembly));
                }
            }
        }

        return modules;
    }

    private static uint Word(ReadOnlySpan<byte> bytes, int offset) =>
        BinaryPrimitives.ReadUInt32LittleEndian(bytes[offset..]);

    private void ReadResource(byte* start, int length)
    {
        var bytes = new ReadOnlySpan<byte>(start, length);
        if (length < HeaderSize || !bytes.StartsWith("C2SMODS\0"u8))
        {
            throw Unreadable("are damaged");
        }

        if (Word(bytes, 8) != NativeInterface.FormatVersion)
        {
            throw Unreadable("were made by another version of cil2spv");
        }

        uint count = Word(bytes, 12);
        if (count > (length - HeaderSize) / EntrySize)
        {
            throw Unreadable("are damaged");
        }

        for (int row = HeaderSize; row < HeaderSize + count * EntrySize; row += EntrySize)
        {
            long offset = Word(bytes, row),
                size = Word(bytes, row + 4),
                keyOffset = Word(bytes, row + 8),
                keySize = Word(bytes, row + 12);
            if (offset + size > length || keyOffset + keySize > length)
            {
                throw Unreadable("are damaged");
            }

            Add(
                Encoding.UTF8.GetString(start + keyOffset, (int)keySize),
                new Entry { Bytes = start + offset, Size = size });
        }
    }

    [UnconditionalSuppressMessage("SingleFile", "IL3000", Justification = "A bundled assembly is beside the program.")]
    private void ReadFolder()
    {
        string parent =
            assembly.Location.Length > 0 ? Path.GetDirectoryName(assembly.Location)! : AppContext.BaseDirectory;
        string folder = Path.Combine(parent, assembly.GetName().Name + ".spv");
        if (!Directory.Exists(folder))
        {
            return;
        }

        try
        {
            foreach (string file in Directory.GetFiles(folder, "*.spv"))
            {
                byte[] contents = File.ReadAllBytes(file);
                fixed (byte* bytes = contents)
                {
                    KernelModule module = KernelModule.Load(bytes, contents.Length, assembly);
                    Add(Runtime.Text(module.Interface->Key), new Entry { Module = module });
                }
            }
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            throw new GpuException($"The modules in {folder} cannot be read: {error.Message}", error);
        }
    }

    private void Add(string key, Entry entry)
    {
        if (!entries.TryGetValue(key, out List<Entry>? sameKey))
        {
            entries.Add(key, sameKey = []);
        }

        sameKey.Add(entry);
    }

    private GpuException Unreadable(string reason) =>
        new($"The modules in {assembly.GetName().Name} {reason}. Build it again.");

    private sealed class Entry
    {
        public byte* Bytes;
        public long Size;
        public KernelModule? Module;
    }
}

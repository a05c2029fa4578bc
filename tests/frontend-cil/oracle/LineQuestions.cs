using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;

namespace Oracle;

/// <summary>The source position at each sequence point, as System.Reflection.Metadata reads the PDB.</summary>
internal static class LineQuestions
{
    public static void Ask(Sheet sheet, params Assembly[] assemblies)
    {
        foreach (Assembly assembly in assemblies)
        {
            using var image = new PEReader(File.OpenRead(assembly.Location));
            image.TryOpenAssociatedPortablePdb(assembly.Location, path =>
                File.Exists(path) ? File.OpenRead(path) : null,
                out MetadataReaderProvider? provider, out _);
            using (provider)
            {
                MetadataReader reader = provider!.GetMetadataReader();
                sheet.Enter(assembly);
                foreach (MethodDebugInformationHandle handle in reader.MethodDebugInformation)
                    AskMethod(sheet, reader, handle);
            }
        }
    }

    private static void AskMethod(Sheet sheet, MetadataReader reader, MethodDebugInformationHandle handle)
    {
        SequencePoint[] points = [.. reader.GetMethodDebugInformation(handle).GetSequencePoints()];
        SequencePoint[] visible = [.. points.Where(point => !point.IsHidden)];
        if (visible.Length == 0)
            return;
        foreach (int offset in points.SelectMany(point => new[] { point.Offset, point.Offset + 1 }))
        {
            SequencePoint point = visible.LastOrDefault(point => point.Offset <= offset, visible[0]);
            sheet.Ask("line", [MetadataTokens.GetToken(handle.ToDefinitionHandle()), offset],
                $"{reader.GetString(reader.GetDocument(point.Document).Name)}({point.StartLine},{point.StartColumn})");
        }
    }
}

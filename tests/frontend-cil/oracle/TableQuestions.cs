using System.Collections.Immutable;
using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Text.RegularExpressions;

namespace Oracle;

/// <summary>Tables, names, signatures and bodies, as System.Reflection.Metadata reads them.</summary>
internal static class TableQuestions
{
    public static void Ask(Sheet sheet, params Assembly[] assemblies)
    {
        foreach (Assembly assembly in assemblies)
        {
            using var image = new PEReader(File.OpenRead(assembly.Location));
            MetadataReader reader = image.GetMetadataReader();
            sheet.Enter(assembly);
            foreach (TableIndex table in Enum.GetValues<TableIndex>()
                .Where(table => reader.GetTableRowCount(table) > 0))
                sheet.Ask("table", [(int)table], $"{reader.GetTableRowCount(table)} {reader.GetTableRowSize(table)}");
            foreach (ManifestResourceHandle handle in reader.ManifestResources)
            {
                string name = reader.GetString(reader.GetManifestResource(handle).Name);
                using Stream content = assembly.GetManifestResourceStream(name)!;
                sheet.Ask("resource", [MetadataTokens.GetRowNumber(handle)],
                    $"{name} {content.Length} {content.ReadByte()}");
            }
            foreach (TypeDefinitionHandle handle in reader.TypeDefinitions)
                AskType(sheet, image, reader, handle);
        }
    }

    private static void AskType(Sheet sheet, PEReader image, MetadataReader reader, TypeDefinitionHandle handle)
    {
        TypeDefinition type = reader.GetTypeDefinition(handle);
        var names = new Names(reader, type.GetGenericParameters(), default);
        IEnumerable<string> fields = type.GetFields().Select(reader.GetFieldDefinition)
            .Select(field => $" {field.DecodeSignature(names, 0)} {reader.GetString(field.Name)};");
        sheet.Ask("fields", [names.GetTypeFromDefinition(reader, handle, 0)], string.Concat(fields));
        foreach (MethodDefinitionHandle methodHandle in type.GetMethods())
        {
            MethodDefinition method = reader.GetMethodDefinition(methodHandle);
            names = names with { MethodParameters = method.GetGenericParameters() };
            MethodSignature<string> signature = method.DecodeSignature(names, 0);
            int token = MetadataTokens.GetToken(methodHandle);
            string parameters = string.Join(',', signature.ParameterTypes);
            sheet.Ask("signature", [token], $"{signature.ReturnType} {reader.GetString(method.Name)}({parameters})");
            if (method.RelativeVirtualAddress != 0)
                sheet.Ask("body", [token], Describe(image.GetMethodBody(method.RelativeVirtualAddress), names));
        }
    }

    private static string Describe(MethodBodyBlock body, Names names)
    {
        ImmutableArray<string> locals = body.LocalSignature.IsNil
            ? []
            : names.Reader.GetStandaloneSignature(body.LocalSignature).DecodeLocalSignature(names, 0);
        IEnumerable<string> clauses = body.ExceptionRegions.Select(clause =>
            $" {(int)clause.Kind}:{clause.TryOffset}+{clause.TryLength}," +
            $"{clause.HandlerOffset}+{clause.HandlerLength}," +
            (clause.Kind == ExceptionRegionKind.Catch ? names.Of(clause.CatchType) : Math.Max(clause.FilterOffset, 0)));
        return $"{body.GetILContent().Length} {body.MaxStack} ({string.Join(',', locals)}){string.Concat(clauses)}";
    }

    /// <summary>Spells the types of signatures as Type.ToString does.</summary>
    private sealed record Names(
        MetadataReader Reader, GenericParameterHandleCollection TypeParameters,
        GenericParameterHandleCollection MethodParameters)
        : ISignatureTypeProvider<string, int>
    {
        public string Of(EntityHandle handle) => handle.Kind switch
        {
            HandleKind.TypeDefinition => GetTypeFromDefinition(Reader, (TypeDefinitionHandle)handle, 0),
            HandleKind.TypeReference => GetTypeFromReference(Reader, (TypeReferenceHandle)handle, 0),
            _ => GetTypeFromSpecification(Reader, 0, (TypeSpecificationHandle)handle, 0),
        };

        public string GetTypeFromDefinition(MetadataReader reader, TypeDefinitionHandle handle, byte rawTypeKind)
        {
            TypeDefinition type = reader.GetTypeDefinition(handle);
            return Join(type.GetDeclaringType(), type.Namespace, type.Name);
        }

        public string GetTypeFromReference(MetadataReader reader, TypeReferenceHandle handle, byte rawTypeKind)
        {
            TypeReference type = reader.GetTypeReference(handle);
            bool isNested = type.ResolutionScope.Kind == HandleKind.TypeReference;
            return Join(isNested ? type.ResolutionScope : default, type.Namespace, type.Name);
        }

        public string GetTypeFromSpecification(MetadataReader reader, int genericContext,
            TypeSpecificationHandle handle, byte rawTypeKind) =>
            reader.GetTypeSpecification(handle).DecodeSignature(this, 0);

        public string GetArrayType(string elementType, ArrayShape shape) =>
            $"{elementType}[{new string(',', shape.Rank - 1)}]";
        public string GetByReferenceType(string elementType) => elementType + "&";
        public string GetFunctionPointerType(MethodSignature<string> signature) =>
            $"{signature.ReturnType}({string.Join(", ", signature.ParameterTypes)})";
        public string GetGenericInstantiation(string genericType, ImmutableArray<string> typeArguments) =>
            $"{genericType}[{string.Join(',', typeArguments)}]";
        public string GetGenericMethodParameter(int genericContext, int index) => NameOf(MethodParameters[index]);
        public string GetGenericTypeParameter(int genericContext, int index) => NameOf(TypeParameters[index]);
        public string GetModifiedType(string modifier, string unmodifiedType, bool isRequired) => unmodifiedType;
        public string GetPinnedType(string elementType) => elementType;
        public string GetPointerType(string elementType) => elementType + "*";
        public string GetPrimitiveType(PrimitiveTypeCode typeCode) => $"System.{typeCode}";
        public string GetSZArrayType(string elementType) => elementType + "[]";

        private string NameOf(GenericParameterHandle handle) =>
            Reader.GetString(Reader.GetGenericParameter(handle).Name);

        private string Join(EntityHandle outer, StringHandle space, StringHandle name) =>
            (outer.IsNil ? "" : Of(outer) + "+") + (space.IsNil ? "" : Reader.GetString(space) + ".") +
            Regex.Replace(Reader.GetString(name), @"[\\+,\[\]&*]", @"\$0");
    }
}

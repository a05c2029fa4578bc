using System.Text;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Cil2Spv.Generator;

/// <summary>
/// Writes one kernel's launchers. One overload has the kernel's own parameters. In the others each span or array
/// becomes a struct that converts from buffers too, except where a type argument is inferred: there an overload takes
/// each form. All of them fill a ref struct, which the library reads in place and which runs the kernel on the CPU
/// devices.
/// </summary>
internal sealed class LauncherWriter
{
    private const string Services = "global::Cil2Spv.CompilerServices";

    private readonly StringBuilder text;
    private readonly Kernel kernel;
    private readonly HashSet<string> signatures, taken;
    private readonly List<Parameter> indices, arguments;
    private readonly string callName, typeArguments, constraints;
    private readonly string device, call, launcher, signature, launch;
    private readonly List<string> fields;

    public LauncherWriter(StringBuilder text, Kernel kernel, string callName, HashSet<string> signatures)
    {
        this.text = text;
        this.kernel = kernel;
        this.callName = callName;
        this.signatures = signatures;
        indices = [.. kernel.Parameters.Where(parameter => parameter.Kind == ParameterKind.Index)];
        arguments = [.. kernel.Parameters.Skip(indices.Count)];
        typeArguments = kernel.TypeParameters.Count > 0 ? $"<{List(kernel.TypeParameters)}>" : "";
        constraints = string.Concat(kernel.Constraints.Select(clause => " " + clause));
        taken = [callName, .. Names.UsedBy(kernel)];
        (device, call, launcher, signature, launch) = (
            Fresh("device"),
            Fresh("call"),
            Fresh("Launcher"),
            Fresh("Signature"),
            Fresh("Launch"));
        fields = [.. arguments.Select((_, position) => Fresh($"Argument{position}"))];
    }

    private string CallType => callName + typeArguments;

    public void WriteDeclaredOverload() => WriteOverload([.. kernel.Parameters.Select(parameter => parameter.Type)]);

    public void WriteBufferOverloads()
    {
        IEnumerable<List<string>> overloads = [[]];
        foreach (Parameter parameter in kernel.Parameters)
        {
            string[] forms = parameter.InfersTypes
                ? [parameter.Type, $"global::Cil2Spv.Memory.BufferView<{parameter.ElementType}>"]
                : [parameter.TakesBuffer ? FieldType(parameter) : parameter.Type];
            overloads = overloads.SelectMany(start => forms.Select(List<string> (form) => [.. start, form]));
        }

        foreach (List<string> types in overloads)
        {
            WriteOverload(types);
        }
    }

    public void WriteCall()
    {
        (string z, string y, string x) = (Fresh("z"), Fresh("y"), Fresh("x"));
        (string start, string stop, string current) = (Fresh("start"), Fresh("stop"), Fresh("current"));
        string declared = List(kernel.Parameters.Select(own => $"{Modifier(own)}{own.Type} {own.Name}"));
        string members = string.Concat(arguments.Select(FieldFor)), locals = string.Concat(arguments.Select(LocalFor));
        string places = List(fields.Select(field => $"{Services}.KernelArgument.Of(ref {field})"));
        string passed = List(
            indices.Zip(new[] { z, y, x }.Skip(3 - indices.Count), (index, axis) => $"({index.Type}){axis}")
                .Concat(arguments.Select(argument => (argument.RefKind == RefKind.None ? "" : "in ") + argument.Name)));

        text.Append(
            $$"""

                private ref struct {{CallType}} : {{Services}}.IKernelCall{{constraints}}
                {
                    public delegate void {{signature}}({{declared}});

                    public static {{Services}}.Launcher? {{launcher}};
            {{members}}
                    public void {{launch}}(global::Cil2Spv.GpuDevice {{device}}, long {{z}}, long {{y}}, long {{x}}) =>
                        {{launcher}}.Launch({{device}}, {{z}}, {{y}}, {{x}}, ref this,
                            stackalloc {{Services}}.KernelArgument[] { {{places}} });

                    void {{Services}}.IKernelCall.Run(
                        long {{z}}, long {{y}}, long {{start}}, long {{stop}}, ref long {{current}})
                    {
            {{locals}}
                        for (long {{x}} = {{start}}; {{x}} < {{stop}}; {{x}}++)
                        {
                            {{current}} = {{x}};
                            {{kernel.MethodReference}}({{passed}});
                        }
                    }
                }

            """);
    }

    private static string List(IEnumerable<string> items) => string.Join(", ", items);

    private static string Declare(Parameter parameter, string type) =>
        (parameter.IsDelegate ? "[global::Cil2Spv.GpuKernel] " : "")
        + (parameter.IsParams && type == parameter.Type ? "params " : "")
        + $"{type} {parameter.Name}"
        + (parameter.DefaultValue is null ? "" : $" = {parameter.DefaultValue}");

    private static string Modifier(Parameter parameter) =>
        parameter.RefKind switch
        {
            RefKind.None => "",
            RefKind.In => "in ",
            _ => "ref readonly ",
        };

    private static string FieldType(Parameter parameter) =>
        parameter.Kind is ParameterKind.Index or ParameterKind.Value
            ? parameter.Type
            : $"{Services}.{parameter.Kind}OrBuffer<{parameter.ElementType}>";

    private string Fresh(string wish) => Names.Claim(taken, wish);

    private string FieldFor(Parameter argument, int position) =>
        $"        public {FieldType(argument)} {fields[position]};\n";

    private string LocalFor(Parameter argument, int position) =>
        $"            {argument.Type} {argument.Name} = {fields[position]}"
        + (argument.Kind == ParameterKind.Value ? ";\n" : ".OnHost;\n");

    // Overloads that differ only in the names of their type parameters are the same to C#.
    private string Identity(List<string> types)
    {
        List<string> names = [.. kernel.TypeParameters];
        string list = Regex.Replace(string.Join(",", types), @"(?<![\w.:@])@?\w+", word =>
            names.IndexOf(word.Value) is >= 0 and int number ? $"!{number}" : word.Value);
        return $"{kernel.Name}`{names.Count}({list})";
    }

    private void WriteOverload(List<string> types)
    {
        if (!signatures.Add(Identity(types)))
        {
            return;
        }

        string access = kernel.IsPublic ? "public" : "internal", name = KernelReader.Escape(kernel.Name);
        string quotedName = SymbolDisplay.FormatLiteral(kernel.Name, quote: true);
        string parameters = List(kernel.Parameters.Zip(types, Declare));
        string extents = List(Enumerable.Repeat("1", 3 - indices.Count).Concat(indices.Select(index => index.Name)));
        string values = List(fields.Zip(arguments, (field, argument) => $"{field} = {argument.Name}"));

        text.Append(
            $$"""

                /// <summary>
                /// Launches the kernel <c>{{kernel.Name}}</c>, with an extent in place of each index. A launch that
                /// touches host memory has finished when it returns; one that uses only buffers and values is queued.
                /// </summary>
                [{{Services}}.GpuLauncher(typeof({{kernel.UnboundClassType}}), {{quotedName}})]
                {{access}} static void {{name}}{{typeArguments}}(
                    this global::Cil2Spv.GpuDevice {{device}}, {{parameters}}){{constraints}}
                {
                    {{CallType}}.{{launcher}} ??=
                        new {{Services}}.Launcher(new {{CallType}}.{{signature}}({{kernel.MethodReference}}));
                    {{CallType}} {{call}} = new() { {{values}} };
                    {{call}}.{{launch}}({{device}}, {{extents}});
                }

            """);
    }
}

// Writes what .NET itself says about some assemblies, for the front end's tests to compare with. Each line of an
// answer sheet is a question, its operands and the answer, separated by tabs.
using System.Reflection;
using Oracle;

string directory = args[0];
Assembly core = typeof(object).Assembly, zoo = typeof(Sheet).Assembly, library = typeof(Library.Point).Assembly;
Assembly linq = typeof(Enumerable).Assembly, numerics = typeof(System.Numerics.Complex).Assembly;
Assembly random = RandomLayouts.Build(Path.Combine(directory, "RandomLayouts.dll"));

Write("tables", sheet => TableQuestions.Ask(sheet, core, zoo, library));
Write("lines", sheet => LineQuestions.Ask(sheet, zoo, library));
Write("opcodes", CodeQuestions.AskOpcodes);
Write("tokens", sheet => CodeQuestions.AskTokens(sheet, core, linq, numerics, zoo, library));
Write("layouts", sheet => TypeQuestions.AskLayouts(sheet, core, numerics, zoo, library, random));
Write("casts", TypeQuestions.AskCasts);
Write("dispatch", sheet => DispatchQuestions.Ask(sheet, core, linq, numerics, zoo));

void Write(string name, Action<Sheet> ask)
{
    using var writer = new StreamWriter(Path.Combine(directory, name + ".txt")) { NewLine = "\n" };
    ask(new Sheet(writer));
}

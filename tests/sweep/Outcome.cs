namespace Sweep;

enum Verdict { Compiles, Refused, BreaksCompiler, Agrees, AgreesOnOtherProcessor, Differs }

/// <summary>What became of an offer. The detail of a refusal is its first error's code and innermost cause.</summary>
sealed record Outcome(Offer Offer, Verdict Verdict, string Detail = "");

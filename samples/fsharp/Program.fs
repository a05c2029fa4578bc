// A kernel in F#: the compiler reads CIL, whichever language wrote it.
module Collatz

open Cil2Spv

/// F# turns this tail call into a loop.
let rec stepsToOne (n: int64) (steps: int) =
    match n with
    | 1L -> steps
    | _ when n % 2L = 0L -> stepsToOne (n / 2L) (steps + 1)
    | _ -> stepsToOne (3L * n + 1L) (steps + 1)

[<EntryPoint>]
let main _ =
    let count = 100_000
    let steps: int[] = Array.zeroCreate count
    Gpu.For(0, count, fun (i: int) -> steps[i] <- stepsToOne (int64 i + 1L) 0)

    if steps = Array.init count (fun i -> stepsToOne (int64 i + 1L) 0) then
        printfn "%s: the longest Collatz sequence from up to %d takes %d steps" Gpu.Default.Name count (Array.max steps)
        0
    else
        eprintfn "%s and the CPU disagree" Gpu.Default.Name
        1

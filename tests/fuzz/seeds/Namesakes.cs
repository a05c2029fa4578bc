// Types of the program's own, with the names of those that the compiler treats specially, but without their fields.
#pragma warning disable CS0436

namespace System
{
    struct Nullable<T> { }

    struct ReadOnlySpan<T> { }
}

static class Namesakes
{
    [GpuKernel]
    static void Run(int i, ReadOnlySpan<int> given, Nullable<int> maybe, Span<int> results)
    {
        object boxed = i > 0 ? given : maybe;
        results[i] = boxed is Nullable<int> ? 1 : 0;
    }
}

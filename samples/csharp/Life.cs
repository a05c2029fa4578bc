// Conway's Game of Life on a bool[,] whose edges wrap around.
using Cil2Spv;

static class Life
{
    public static void Run(bool small)
    {
        int size = small ? 64 : 1024, generations = small ? 20 : 200;
        bool[,] world = Evolve(Gpu.Default, size, generations);

        for (int y = 0; y < 12; y++)
            Console.WriteLine(string.Concat(Enumerable.Range(0, 64).Select(x => world[y, x] ? '#' : '.')));
        Console.WriteLine($"{world.AsGpu().Count(alive => alive):N0} cells live after {generations} generations.");
        Check.Same(world.Cast<bool>(), Evolve(Gpu.Cpu, size, generations).Cast<bool>());
    }

    static bool[,] Evolve(GpuDevice device, int size, int generations)
    {
        bool[,] world = new bool[size, size], next = new bool[size, size];
        device.For2D(size, size, (y, x) => world[y, x] = new GpuRandom(seed: 7, stream: y * size + x).Next(3) == 0);

        for (int generation = 0; generation < generations; generation++)
        {
            device.For2D(size, size, (y, x) =>
            {
                int nearby = 0;
                for (int dy = -1; dy <= 1; dy++)
                    for (int dx = -1; dx <= 1; dx++)
                        if (world[(y + dy + size) % size, (x + dx + size) % size]) nearby++;

                // The count includes the cell itself.
                next[y, x] = nearby == 3 || (nearby == 4 && world[y, x]);
            });
            (world, next) = (next, world);
        }
        return world;
    }
}

namespace Differential;

/// <summary>Builds batches and has a child process run them, so that a crash or a hang is one more failure.</summary>
sealed class Pipeline(string compiler, string interpreter)
{
    public const string Runner = "DifferentialRunner.dll";

    readonly Lock gate = new();

    public Coverage Coverage { get; private set; } = new();

    /// <summary>Gives, lazily, one failure for each subject that fails in any of the stages.</summary>
    public IEnumerable<Failure> Check(Subject[] subjects, Stage[] stages)
    {
        (Failure[] failures, string? breakdown) = Try(subjects, stages);
        if (breakdown is null) return failures.DistinctBy(failure => failure.Id);

        // Nothing says who broke a whole run, so divide it.
        if (subjects is [var subject] && stages is [var only]) return [new(subject.Id, only, breakdown)];
        IEnumerable<Failure> ofParts = stages.Length > 1
            ? stages.SelectMany(stage => Check(subjects, [stage]))
            : subjects.Chunk((subjects.Length + 1) / 2).SelectMany(half => Check(half, stages));
        return ofParts.DistinctBy(failure => failure.Id).DefaultIfEmpty(
            new(subjects[0].Id, stages[0], $"only with the {subjects.Length - 1} methods after it: {breakdown}"));
    }

    public void Save(Subject[] subjects, Stage[] stages, string folder)
    {
        Stage[] onDevice = [.. stages.Where(stage => !stage.Interpreted)];
        if (Build(subjects, onDevice, Path.Combine(folder, $"from-{subjects[0].Id}")) is string error)
            throw new InvalidOperationException(error);
    }

    public static void SaveRunner(string folder)
    {
        foreach (string pattern in (string[])["DifferentialRunner.*", "Cil2Spv.dll", "*cil2spv_rt*"])
            foreach (string file in Directory.GetFiles(AppContext.BaseDirectory, pattern))
                File.Copy(file, Path.Combine(folder, Path.GetFileName(file)), overwrite: true);
    }

    (Failure[] Failures, string? Breakdown) Try(Subject[] subjects, Stage[] stages)
    {
        DirectoryInfo folder = Directory.CreateTempSubdirectory("cil2spv-differential-");
        try
        {
            if (Build(subjects, stages, folder.FullName) is string error) return ([], error);
            string runner = Path.Combine(AppContext.BaseDirectory, Runner);
            Command run = Command.Run(Environment.ProcessPath!, [runner, folder.FullName, interpreter]);
            Failure[] failures = [.. run.Lines.Select(Failure.Parse).OfType<Failure>()];
            lock (gate) Coverage += run.Lines.Select(Coverage.Parse).OfType<Coverage>().FirstOrDefault(new Coverage());
            return (failures,
                run.Status == (failures.Length > 0 ? 1 : 0) ? null : $"the runner ended with {run.Complaint}");
        }
        finally
        {
            folder.Delete(recursive: true);
        }
    }

    /// <summary>Returns null, or why cil2spv failed.</summary>
    string? Build(Subject[] subjects, Stage[] stages, string folder)
    {
        foreach (IGrouping<bool, Stage> configuration in stages.GroupBy(stage => stage.Release))
        {
            byte[] image = BatchSource.Compile(subjects, configuration.First());
            foreach (Stage stage in configuration)
            {
                string path =
                    Path.Combine(Directory.CreateDirectory(Path.Combine(folder, stage.Name)).FullName, Batch.FileName);
                File.WriteAllBytes(path, image);
                if (stage.Interpreted) continue;
                Command run = Command.Run(compiler, [.. stage.CompilerOptions, "-r", Batch.Library, path]);
                if (run.Status != 0) return $"cil2spv ended with {run.Complaint}";
            }
        }
        return null;
    }
}

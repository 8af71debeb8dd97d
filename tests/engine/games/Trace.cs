// As trace.c.
using System;
using Affectd.Engine;

static class Trace
{
    static void Main()
    {
        var engine = new AffectEngine();
        engine.Declare("fog", 0, 1, Direction.Rises);
        engine.Declare("zoom", 0, 1, Direction.Falls);
        engine.Learn();
        for (string line; (line = Console.ReadLine()) != null;)
        {
            double[] row = Array.ConvertAll(line.Split(' '), double.Parse);
            if (!(engine.Push(Signal.Bvp, row[0], row[1]) && engine.Push(Signal.Sc, row[0], row[2]) && engine.Update(0)))
                throw new Exception(engine.Error);
            Console.WriteLine($"{engine.Control("fog"):R} {engine.Control("zoom"):R} {engine.Tension ?? double.NaN:R}");
        }
    }
}

int[] values = [1, 2, 3];
Toolkit.DoubleAll(values);
Toolkit.Update(values, value => Prices.Markup(value));
System.Console.WriteLine(string.Join(' ', values));

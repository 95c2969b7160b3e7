import tides

for hour in range(0, 13, 3):
    print(f"{hour:02}:00 {tides.height(hour):5.2f} m")

-- Whether a method failed on at most a tenth of a size's fits.
(10 * failed <= fits)

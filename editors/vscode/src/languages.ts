/** The languages that the server reads. A test checks that package.json agrees. */
export const servedLanguages = ["python", "cuda-cpp", "cpp"];

export const documentSelector = servedLanguages.map((language) => ({ scheme: "file", language }));

/** VS Code's name and a file suffix for each language of a listing. Its own "sass" is the style sheet language. */
const listingLanguages: Partial<Record<string, { id: string; suffix: string }>> = {
  cuda: { id: "cuda-cpp", suffix: "cu" },
  python: { id: "python", suffix: "py" },
  ptx: { id: "tilescope-ptx", suffix: "ptx" },
  sass: { id: "tilescope-sass", suffix: "sass" },
};

export function listingLanguage(language: string): { id: string; suffix: string } {
  return listingLanguages[language] ?? { id: "plaintext", suffix: "txt" };
}
